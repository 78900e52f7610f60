const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function size(bytes: number): string {
  const power = Math.floor(Math.log2(Math.max(1, bytes)) / 10);
  return `${rounded(bytes / 1024 ** power)} ${SIZE_UNITS[power]}`;
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${rounded(milliseconds)} ms` : `${rounded(milliseconds / 1000)} s`;
}

function rounded(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}
