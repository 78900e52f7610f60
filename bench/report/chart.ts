import { byFamily, geometricMean, type Line, type Results, speedup } from './results.ts';
import { showRatio } from './tables.ts';

const WIDTH = 760;
const LEFT = 150;
const RIGHT = 30;
const TOP = 48;
const BAND = 76;

/** One dot for each workload, in a band for each family, on a logarithmic scale of speed-up. */
export function drawChart({ lines }: Results): string {
  const families = byFamily(lines.filter((line) => speedup(line) !== undefined));
  const powers = lines.flatMap((line) => speedup(line) ?? []).map(Math.log2);
  const [least, most] = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(3, ...powers))];
  const x = (ratio: number): number =>
    Math.round(LEFT + ((Math.log2(ratio) - least) / (most - least)) * (WIDTH - LEFT - RIGHT));
  const bottom = TOP + families.length * BAND;

  const grid = Array.from({ length: most - least + 1 }, (_, step) => 2 ** (least + step)).flatMap((ratio) => [
    `<path d="M${x(ratio)} ${TOP}V${bottom}" stroke="${ratio === 1 ? '#57606a' : '#d8dee4'}"/>`,
    `<text x="${x(ratio)}" y="${bottom + 18}" text-anchor="middle">${ratio}x</text>`,
  ]);

  const band = ([family, members]: [string, Line[]], position: number): string[] => {
    const top = TOP + position * BAND;
    const mean = geometricMean(members.map((line) => speedup(line)!));
    const dots = members.map((line, index) => {
      const ratio = speedup(line)!;
      const y = Math.round(top + 14 + ((index + 0.5) / members.length) * (BAND - 28));
      const title = `<title>${line.name}: ${showRatio(ratio)}</title>`;
      return `<circle cx="${x(ratio)}" cy="${y}" r="4" fill="${ratio < 1 ? '#cf222e' : '#0969da'}" opacity="0.6">${title}</circle>`;
    });
    return [
      `<text x="16" y="${top + BAND / 2 - 4}" font-weight="bold">${family}</text>`,
      `<text x="16" y="${top + BAND / 2 + 14}">${showRatio(mean)}</text>`,
      ...dots,
      `<path d="M${x(mean)} ${top + 6}v${BAND - 12}" stroke="#1f2328" stroke-width="2"/>`,
    ];
  };

  const title = 'Speed-up over the fastest peer: a dot for each workload, a bar at the geometric mean';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 32}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="16" y="28" font-size="15">${title}</text>`,
    ...grid,
    ...families.flatMap(band),
    '</svg>\n',
  ].join('\n');
}
