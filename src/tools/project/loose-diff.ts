import { InputError } from '../../core/errors.js';
import { excerpt } from '../../core/text/quoting.js';
import { reindented } from './indent.js';

export interface Hunk {
  /** The start line in the hunk's header. It is used only to choose among several matches. */
  near?: number;
  /** Each starts with a space, a minus or a plus. */
  lines: string[];
}

const NO_FILE = /^(?:b?\/)?dev\/null$/;

/**
 * Reads a diff as models write one: its counts are ignored, and a context line may lack its space. A file that it
 * deletes has null in place of hunks.
 */
export function readLooseDiff(text: string, defaultName = ''): Map<string, Hunk[] | null> {
  const files = new Map<string, Hunk[] | null>();
  let isDeleted = false;
  const lines = text.split('\n');
  const nameIn = (line = ''): string => line.slice(4).split('\t')[0]?.trim() ?? '';
  let name = defaultName;
  let hunk: Hunk | undefined;
  const open = (near?: number): Hunk => {
    const opened = { near, lines: [] };
    if (!isDeleted) files.set(name, [...(files.get(name) ?? []), opened]);
    return opened;
  };
  const begin = (file: string, deletes: boolean): void => {
    [name, isDeleted, hunk] = [file, deletes, undefined];
    if (deletes) files.set(name, null);
  };
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    if (line.startsWith('--- ') && lines[index + 1]?.startsWith('+++ ')) {
      const target = nameIn(lines[++index]);
      begin(NO_FILE.test(target) ? nameIn(line) : target, NO_FILE.test(target));
    } else if (line.startsWith('diff --git ')) {
      const target = / (b\/.*)/.exec(line)?.[1] ?? line.split(' ').at(-1) ?? '';
      begin(target, lines[index + 1]?.startsWith('deleted file') ?? false);
    } else if (line.startsWith('@@')) {
      const near = /^@@ -(\d+)/.exec(line)?.[1];
      hunk = open(near === undefined ? undefined : Number(near));
    } else if (!line.startsWith('\\ ') && (hunk || /^[ +-]/.test(line))) {
      hunk ??= open();
      hunk.lines.push(/^[ +-]/.test(line) ? line : ` ${line}`);
    }
  }
  return files;
}

/** Places each hunk by its text. Lines that it does not change keep their bytes, and new ones take the file's indent. */
export function applyHunks(name: string, content: string, hunks: Hunk[]): string {
  const carriage = content.includes('\r\n') ? '\r' : '';
  const lines = content.split('\n');
  for (const { near, lines: given } of hunks) {
    const hunk = given.slice(0, given.findLastIndex((line) => line !== ' ') + 1);
    const old = hunk.filter((line) => !line.startsWith('+')).map((line) => line.slice(1));
    const start = old.length === 0 ? Math.min(near ?? Infinity, lines.length - 1) : placeOf(old, lines, near, name);
    let next = start;
    const placed = hunk.map((line) => ({
      sign: line.charAt(0),
      text: line.slice(1),
      held: line.startsWith('+') ? undefined : (lines[next++] ?? ''),
    }));
    const texts = reindented(placed, lines);
    const fresh = placed.flatMap(({ sign, held }, at) => (sign === '-' ? [] : (held ?? texts[at] + carriage)));
    lines.splice(start, old.length, ...fresh);
  }
  return lines.join('\n');
}

function placeOf(old: string[], lines: string[], near: number | undefined, name: string): number {
  for (const plain of [(line: string): string => line.trimEnd(), (line: string): string => line.trim()]) {
    const [wanted, held] = [old.map(plain), lines.map(plain)];
    const places = [...held.keys()].filter((at) => wanted.every((line, offset) => held[at + offset] === line));
    if (places.length > 1 && near === undefined) {
      throw new InputError(`A hunk fits ${places.length} places in ${name}. Give more lines around the change.`);
    }
    const distance = (at: number): number => Math.abs(at + 1 - (near ?? 0));
    const [nearest] = places.sort((a, b) => distance(a) - distance(b));
    if (nearest !== undefined) return nearest;
  }
  throw new InputError(`${name} does not hold the lines of the hunk "${excerpt(old.join('\n'), 80)}". Read it again.`);
}
