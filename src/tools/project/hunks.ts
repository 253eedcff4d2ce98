import { InputError } from '../../core/errors.js';
import { excerpt } from '../../core/text/quoting.js';
import { reindented } from './indent.js';
import { type Hunk, linesMissing } from './loose-diff.js';

/** A line of the file, with its line end. `origin` is its index before any hunk; an added line has none. */
interface Line {
  text: string;
  origin?: number;
}

/** A line of a hunk, with its line end and without its sign. */
interface Change {
  sign: string;
  text: string;
}

const BOM = '\ufeff';
const withoutBom = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text);
const withoutEnd = (text: string): string => text.replace(/\r?\n$/, '');
const oldOf = (changes: Change[]): string[] => changes.flatMap(({ sign, text }) => (sign === '+' ? [] : text));

/** `text`, which replaces all of `content`, with the same line ends and byte order mark. */
export function inFormOf(content: string, text: string): string {
  const ended = `${text}\n`.replace(/\r?\n/g, content.includes('\r\n') ? '\r\n' : '\n');
  return content.startsWith(BOM) ? BOM + withoutBom(ended) : ended;
}

/** Places each hunk by its text. Lines that it does not change keep their bytes, and new ones take the file's form. */
export function applyHunks(name: string, content: string, hunks: Hunk[]): string {
  if (content && hunks.some(({ isNewFile }) => isNewFile)) {
    throw new InputError(`${name} exists already, but the diff creates it. Read it, and give a diff of its lines.`);
  }
  const end = content.includes('\r\n') ? '\r\n' : '\n';
  let lines: Line[] = (content.match(/[^\n]*\n|[^\n]+/g) ?? []).map((text, origin) => ({
    text: origin === 0 ? withoutBom(text) : text,
    origin,
  }));
  let isUnended = /[^\n]$/.test(content);
  for (const hunk of hunks) {
    const { start, changes, isExact } = placed(hunk, lines, name);
    const stop = start + oldOf(changes).length;
    if (stop === lines.length && hunk.unended?.length) {
      isUnended = hunk.unended.some((at) => !hunk.lines[at]?.startsWith('-'));
    }
    lines = lines.slice(0, start).concat(newLines(changes, lines, start, isExact, end), lines.slice(stop));
  }
  const texts = lines.map(({ text }, at) => {
    if (isUnended && at === lines.length - 1) return withoutEnd(text);
    return text.endsWith('\n') ? text : text + end;
  });
  const result = texts.join('');
  return result && hasBom(content, hunks, result) ? BOM + result : result;
}

/** The mark is invisible, so a hunk removes it only if it changes nothing else in the first line. */
function hasBom(content: string, hunks: Hunk[], result: string): boolean {
  const first = BOM + result.split('\n', 1)[0];
  const has = (sign: string): boolean =>
    hunks.some(({ lines }) => lines.some((line) => line.replace(/\r$/, '') === sign + first.replace(/\r$/, '')));
  return has('+') || (content.startsWith(BOM) && !has('-'));
}

/** A hunk is exact if its header and its old lines are right to the byte, as they are in a diff that a tool made. */
function placed(hunk: Hunk, lines: Line[], name: string): { start: number; changes: Change[]; isExact: boolean } {
  const all = hunk.lines.map((line, at) => ({
    sign: line.charAt(0),
    text: withoutBom(line.slice(1)) + (hunk.unended?.includes(at) ? '' : '\n'),
  }));
  const startOf = (old: string[]): number => {
    // With no old lines, the header names the line above the new ones.
    const first = (hunk.near ?? Infinity) - Math.min(old.length, 1);
    const at = lines.findIndex(({ origin = -Infinity }) => origin >= first);
    return at < 0 ? lines.length : at;
  };
  const start = startOf(oldOf(all));
  const isExact =
    linesMissing(hunk).every((count) => count === 0) &&
    oldOf(all).every((text, at) => lines[start + at]?.text === text);
  if (isExact) return { start, changes: all, isExact };
  const changes = all.slice(0, hunk.lines.findLastIndex((line) => line !== ' ') + 1);
  const old = oldOf(changes);
  if (old.length === 0) return { start: startOf(old), changes, isExact };
  return { start: placeOf(old, lines, hunk.near === undefined ? undefined : start, name), changes, isExact };
}

function placeOf(old: string[], lines: Line[], near: number | undefined, name: string): number {
  for (const plain of [(line: string): string => line.trimEnd(), (line: string): string => line.trim()]) {
    const [wanted, held] = [old.map(plain), lines.map(({ text }) => plain(text))];
    const places = [...held.keys()].filter((at) => wanted.every((line, offset) => held[at + offset] === line));
    if (places.length > 1 && near === undefined) {
      throw new InputError(`A hunk fits ${places.length} places in ${name}. Give more lines around the change.`);
    }
    const isAdded = (at: number): number => Number(lines[at]?.origin === undefined);
    const distance = (at: number): number => Math.abs(at - (near ?? 0));
    const [nearest] = places.sort((a, b) => isAdded(a) - isAdded(b) || distance(a) - distance(b));
    if (nearest !== undefined) return nearest;
  }
  const quote = excerpt(old.map(withoutEnd).join('\n'), 80);
  throw new InputError(`${name} does not hold the lines of the hunk "${quote}". Read it again.`);
}

/** An exact hunk is taken at its word on line ends and on indent, if its old lines show that it knows the file's. */
function newLines(changes: Change[], lines: Line[], start: number, isExact: boolean, end: string): Line[] {
  const old = oldOf(changes);
  let next = start;
  const held = changes.map(({ sign }) => (sign === '+' ? undefined : lines[next++]));
  const hunk = changes.map(({ sign, text }, at) => ({ sign, text: withoutEnd(text), held: held[at]?.text }));
  const file = lines.map(({ text }) => withoutEnd(text));
  const knowsIndent = isExact && old.some((text) => /^[ \t]+\S/.test(text));
  const texts = knowsIndent ? hunk.map(({ text }) => text) : reindented(hunk, file, start);
  return changes.flatMap(({ sign, text }, at) => {
    if (sign === '-') return [];
    const given = text.slice(withoutEnd(text).length);
    const keepsEnd = given === '' || (isExact && (old.length > 0 || given !== '\n'));
    return held[at] ?? { text: texts[at] + (keepsEnd ? given : end) };
  });
}
