// Inside a workflow's sandbox, each read of a global costs as much as a hundred multiplications.
const { imul } = Math;

/** A 53-bit hash of any text. Stored runs depend on its values, so it must never change. */
export function hash(text: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = imul(low ^ unit, 0x01000193);
    high = imul(high ^ unit, 0x85ebca6b) ^ (low >>> 15);
  }
  return (scramble(high) >>> 11) * 2 ** 32 + scramble(low ^ high);
}

function scramble(value: number): number {
  const once = imul(value ^ (value >>> 16), 0x7feb352d);
  const twice = imul(once ^ (once >>> 15), 0x846ca68b);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Numbers in [0, 1) that depend on the keys alone. */
export function seededRandom(...keys: (string | number)[]): () => number {
  let state = hash(keys.join('/')) % 2 ** 32;
  return () => {
    state = (state + 0x9e3779b9) >>> 0;
    return scramble(state) / 2 ** 32;
  };
}

export function shuffled<T>(items: readonly T[], random: () => number): T[] {
  return items
    .map((item) => ({ item, key: random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}
