// Compresses a JSON value, and leaves out of it the texts that earlier values of the same log hold.
import { randomBytes } from 'node:crypto';
import { deflateSync, inflateSync } from 'node:zlib';
import { BLOCK, type TextIndex } from './text-index.js';

export interface Packed {
  id: string;
  /** A `Body`, deflated, in base64. */
  data: string;
}

/** The id of a packed value, and a place in its `texts`. */
export type TextName = [id: string, index: number];

type Part = [...TextName, from: number, length: number];

export interface Body {
  /** What no earlier value had. Only these are quoted, so no chain of references is longer than one. */
  texts: string[];
  /** Each long string of the value. */
  strings: Part[][];
  /** The value's JSON, with `MARK` and a place in `strings` for each long string. */
  json: string;
}

const MARK = '\0';
const LONG = 2 * BLOCK;
/** A string of which one known text has this share is that text again. */
const SAME_TEXT = 0.9;

/** Adds the value's new texts to `known`. */
export function pack(value: object, known: TextIndex<TextName>): Packed {
  const id = randomBytes(9).toString('base64url');
  const long: { text: string; isPrompt: boolean; parts: Part[] }[] = [];
  const json = JSON.stringify(value, (key, text) =>
    typeof text === 'string' && (text.length >= LONG || text.startsWith(MARK))
      ? MARK + (long.push({ text, isPrompt: key === 'prompt', parts: [] }) - 1)
      : text,
  );
  const texts: string[] = [];
  // The longest first, so that a reply is known before the answer that was read from it.
  for (const { text, isPrompt, parts } of long.toSorted((a, b) => b.text.length - a.text.length)) {
    let done = 0;
    const keepUpTo = (end: number): void => {
      if (end === done) return;
      // A slice would hold the whole prompt in memory.
      const fresh = structuredClone(text.slice(done, end));
      parts.push([id, texts.length, 0, fresh.length]);
      known.add([id, texts.push(fresh) - 1], fresh);
    };
    // A revision is kept whole. As scraps of its original, it would take many parts each time that it is quoted.
    const least = SAME_TEXT * text.length;
    const copies = isPrompt
      ? known.copiesIn(text)
      : known.copiesIn(text, text.length - least).filter(({ length }) => length >= least);
    for (const { at, length, name, from } of copies) {
      keepUpTo(at);
      parts.push([...name, from, length]);
      done = at + length;
    }
    keepUpTo(text.length);
  }
  const body: Body = { texts, strings: long.map(({ parts }) => parts), json };
  return { id, data: deflateSync(JSON.stringify(body)).toString('base64') };
}

/** Null if it is damaged, which zlib's checksum tells. */
export function bodyOf({ data }: Packed): Body | null {
  try {
    return JSON.parse(inflateSync(Buffer.from(data, 'base64')).toString());
  } catch {
    return null;
  }
}

/** Null if the value, or one that it quotes, is damaged or missing. */
export function unpack<Value>(id: string, bodies: (id: string) => Body | null): Value | null {
  const body = bodies(id);
  if (!body?.strings.every((parts) => parts.every(([source]) => bodies(source)))) return null;
  const strings = body.strings.map((parts) =>
    parts.map(([source, index, from, length]) => bodies(source)?.texts[index]?.slice(from, from + length)).join(''),
  );
  return JSON.parse(body.json, (_, text) =>
    typeof text === 'string' && text.startsWith(MARK) ? strings[Number(text.slice(MARK.length))] : text,
  );
}
