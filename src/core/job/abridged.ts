// In history, a text that the same history has already is replaced by a note of where it stands. The notes are plain
// words, so the Temporal UI needs no codec.
import type { CallResult } from './calls.js';

/** The texts that a note may name. */
export type Sources = ReadonlyMap<string, string>;

export type Abridged<Value> = Value & { abridged?: true };

/** A shorter text is easier to read where it is. */
const LONG = 200;
const NOTE = /^\[see (.{1,40}), characters (\d+) to (\d+)\]$/;

// A note and these names are part of the format. A call's reply goes by the id of its activity.
export const DRAFT = 'draft';
const OWN_REPLY = 'reply';

/** Gives the value itself if nothing in it can be replaced. `named` has the sources that it now depends on. */
export function abridge<Value extends object>(
  value: Value,
  sources: Sources,
): { value: Abridged<Value>; named: Set<string> } {
  const named = new Set<string>();
  let looksLikeNote = false;
  const json = JSON.stringify(value, (_, text) => {
    if (typeof text !== 'string') return text;
    looksLikeNote ||= NOTE.test(text);
    for (const [name, source] of text.length >= LONG ? sources : []) {
      const from = source.indexOf(text);
      if (from === -1) continue;
      named.add(name);
      return `[see ${name}, characters ${from} to ${from + text.length}]`;
    }
    return text;
  });
  return { value: named.size === 0 || looksLikeNote ? value : { ...JSON.parse(json), abridged: true }, named };
}

export function restore<Value extends object>(value: Abridged<Value>, sources: Sources): Value {
  if (!value.abridged) return value;
  return JSON.parse(JSON.stringify({ ...value, abridged: undefined }), (_, text) => {
    const [note, name = '', from, to] = (typeof text === 'string' && NOTE.exec(text)) || [];
    return note ? (sources.get(name)?.slice(Number(from), Number(to)) ?? note) : text;
  });
}

export function hasNotes(value: unknown): boolean {
  return typeof value === 'string' ? NOTE.test(value) : Object.values(value ?? {}).some(hasNotes);
}

/** An answer is mostly a part of its reply. */
export function abridgedResult(result: CallResult): Abridged<CallResult> {
  const { value } = abridge({ answer: result.answer }, new Map([[OWN_REPLY, result.reply]]));
  return value.abridged ? { ...result, ...value } : result;
}

export function wholeResult({ abridged, ...result }: Abridged<CallResult>): CallResult {
  if (!abridged) return result;
  return { ...result, ...restore({ answer: result.answer, abridged }, new Map([[OWN_REPLY, result.reply]])) };
}
