// Finds the stretches of a text that earlier texts have too, as git does for its deltas.

/** A stretch is sure to be found if it is twice as long as this. */
export const BLOCK = 48;
/** Slices of this length are compared far faster than their characters are. */
const STRIDE = 256;
const FACTOR = 0x01000193;
/** The weight in a block's hash of the character that has just left it. */
const LEAVING = Array.from({ length: BLOCK }).reduce<number>((weight) => Math.imul(weight, FACTOR), 1);

/** `length` characters from `at` are those of the text `name` from `from`. */
export interface Copy<Name> {
  at: number;
  length: number;
  name: Name;
  from: number;
}

interface Indexed<Name> {
  name: Name;
  text: string;
  /** The characters of all the texts before it. */
  offset: number;
}

export class TextIndex<Name> {
  /** The characters that it holds. */
  size = 0;
  private readonly texts: Indexed<Name>[] = [];
  /** By its hash, where a block stands among all the texts. A match is then compared, so a collision does no harm. */
  private readonly blocks = new Map<number, number>();

  add(name: Name, text: string): void {
    if (text.length < BLOCK) return;
    // Backwards, so that in a text which repeats itself the first block stays, from which a copy runs furthest.
    for (let at = text.length - (text.length % BLOCK) - BLOCK; at >= 0; at -= BLOCK)
      this.blocks.set(keyOf(hashAt(text, at)), this.size + at);
    this.texts.push({ name, text, offset: this.size });
    this.size += text.length;
  }

  /** In order, and without overlap. The search ends at a stretch of more than `longestGap` characters that has none. */
  copiesIn(text: string, longestGap = text.length): Copy<Name>[] {
    const copies: Copy<Name>[] = [];
    let hash = hashAt(text, 0);
    for (let at = 0, covered = 0; at + BLOCK <= text.length && at <= covered + longestGap + BLOCK; ) {
      const place = this.blocks.get(keyOf(hash));
      const copy = place === undefined ? undefined : this.copyAt(text, at, place);
      if (copy) {
        append(copies, copy);
        covered = copy.at + copy.length;
        // The block in which the copy ends may lead to a text that has more of this one.
        at = covered - BLOCK + 1;
        hash = hashAt(text, at);
      } else {
        hash = (Math.imul(hash, FACTOR) + text.charCodeAt(at + BLOCK) - Math.imul(text.charCodeAt(at), LEAVING)) | 0;
        at++;
      }
    }
    return copies;
  }

  private copyAt(text: string, at: number, place: number): Copy<Name> | undefined {
    const { name, text: source, offset } = this.texts.findLast((one) => one.offset <= place) as Indexed<Name>;
    const shift = place - offset - at;
    const last = Math.min(text.length, source.length - shift);
    let [start, end] = [at, at];
    while (end + STRIDE <= last && text.slice(end, end + STRIDE) === source.slice(end + shift, end + shift + STRIDE))
      end += STRIDE;
    while (end < last && text.charCodeAt(end) === source.charCodeAt(end + shift)) end++;
    if (end - at < BLOCK) return undefined;
    while (start > 0 && start + shift > 0 && text.charCodeAt(start - 1) === source.charCodeAt(start + shift - 1))
      start--;
    return { at: start, length: end - start, name, from: start + shift };
  }
}

/** The new copy replaces as much of the earlier ones as it covers. */
function append<Name>(copies: Copy<Name>[], copy: Copy<Name>): void {
  while ((copies.at(-1)?.at ?? -1) >= copy.at) copies.pop();
  const last = copies.at(-1);
  if (last) last.length = Math.min(last.length, copy.at - last.at);
  copies.push(copy);
}

function hashAt(text: string, at: number): number {
  let hash = 0;
  for (let index = at; index < at + BLOCK; index++) hash = (Math.imul(hash, FACTOR) + text.charCodeAt(index)) | 0;
  return hash;
}

/** Small enough for V8 to hold without an allocation. */
function keyOf(hash: number): number {
  return hash >>> 2;
}
