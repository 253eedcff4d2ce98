/**
 * One order for each seat, such that every item holds every position equally often, to within one.
 * Each round of seats takes the rotations of a fresh shuffle.
 */
export function rotatedOrders<T>(
  items: readonly T[],
  seats: number,
  shuffle: (items: readonly T[], round: number) => T[],
): T[][] {
  return Array.from({ length: seats }, (_, seat) => {
    const base = shuffle(items, Math.floor(seat / items.length));
    const shift = seat % items.length;
    return [...base.slice(shift), ...base.slice(0, shift)];
  });
}

export function permutations<T>(items: readonly T[]): T[][] {
  if (items.length <= 1) return [[...items]];
  return items.flatMap((item, index) => permutations(items.toSpliced(index, 1)).map((rest) => [item, ...rest]));
}

/** Blind labels from the end of the alphabet, which say nothing of A, B or a rank. */
export function blindLabels(count: number): string[] {
  const first = Math.min(23, 26 - count);
  return [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'.slice(first, first + count)];
}
