import { html, styled } from '../dom.ts';
import { duration } from '../words.ts';

/** The phases of a Server-Timing header, and what is left of the round trip. */
export function showTimings(serverTiming: string, roundTrip: number): HTMLElement[] {
  const phases = [...serverTiming.matchAll(/([\w-]+);dur=([\d.]+)/g)].map(([, name, milliseconds]) => ({
    name: name!,
    milliseconds: Number(milliseconds),
  }));
  const inService = phases.reduce((total, { milliseconds }) => total + milliseconds, 0);
  const parts = [
    ...phases.map((phase, index) => ({ ...phase, colour: `series-${index}` })),
    {
      name: 'the rest',
      milliseconds: Math.max(0, roundTrip - inService),
      colour: 'series-rest',
    },
  ];
  const strip = parts.map(({ colour, milliseconds }) =>
    styled(html('span', { class: colour }), { share: (100 * milliseconds) / roundTrip }),
  );
  const legend = parts.map(({ name, milliseconds, colour }) =>
    html('li', { class: colour }, `${name} `, html('b', {}, duration(milliseconds))),
  );
  return [html('div', { class: 'strip' }, ...strip), html('ul', { class: 'legend' }, ...legend)];
}
