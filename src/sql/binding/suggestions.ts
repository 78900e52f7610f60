const MAX_SUGGESTIONS = 5;

/** Only this much of a name is compared, which bounds the work. */
const COMPARED_LENGTH = 48;

/** The candidates that a user who typed `name` may have meant, closest first. */
export function closeNames(name: string, candidates: Iterable<string>): string[] {
  const typed = normalize(name);
  const tolerance = Math.min(3, Math.ceil(typed.length / 3));
  const isClose = (other: string, distance: number): boolean =>
    (distance <= tolerance && distance < typed.length) ||
    (Math.min(typed.length, other.length) >= 3 && (other.includes(typed) || typed.includes(other)));

  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, distance: editDistance(typed, normalize(candidate)) }))
    .filter(({ candidate, distance }) => isClose(normalize(candidate), distance))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ candidate }) => candidate);
}

function normalize(name: string): string {
  return name.slice(0, COMPARED_LENGTH).toLowerCase();
}

/** Levenshtein's distance, a row at a time. */
function editDistance(a: string, b: string): number {
  const row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    let diagonal = row[0]!;
    row[0] = i;
    for (let j = 1; j <= b.length; j++) {
      const replaced = diagonal + (a[i - 1] === b[j - 1] ? 0 : 1);
      diagonal = row[j]!;
      row[j] = Math.min(replaced, diagonal + 1, row[j - 1]! + 1);
    }
  }
  return row[b.length]!;
}
