import { InputError } from '../../core/errors.js';

export interface Hunk {
  /** The header's start line, in the file as it was before any hunk. */
  near?: number;
  /** The header's counts of old and new lines. Models often get them wrong. */
  counts?: [number, number];
  /** Each starts with a space, a minus or a plus. */
  lines: string[];
  /** The indexes of the lines that are marked "No newline at end of file". */
  unended?: number[];
  /** The old name is /dev/null. */
  isNewFile?: boolean;
}

const NO_FILE = /^(?:[ab]?\/)?dev\/null$/;
const nameIn = (line = ''): string => line.slice(4).split('\t')[0]?.trim() ?? '';

/** How many more old and new lines the header counts than the hunk has. */
export function linesMissing({ counts, lines }: Hunk): number[] {
  return ['+', '-'].map(
    (other, side) => (counts?.[side] ?? Number.NaN) - lines.filter(([sign]) => sign !== other).length,
  );
}

/**
 * Reads a diff as models write one: its counts may be wrong, and a context line may lack its space. A file that it
 * deletes has null in place of hunks.
 */
export function readLooseDiff(text: string, defaultName = ''): Map<string, Hunk[] | null> {
  const files = new Map<string, Hunk[] | null>();
  const lines = text.replace(/\n$/, '').split('\n');
  let [name, isDeleted, isNewFile] = [defaultName, false, false];
  let hunk: Hunk | undefined;
  const open = (header: string): Hunk => {
    const opened = { ...rangeIn(header), lines: [], unended: [], isNewFile };
    if (!isDeleted) files.set(name, [...(files.get(name) ?? []), opened]);
    return opened;
  };
  const begin = (file: string, deletes: boolean, creates: boolean): void => {
    [name, isDeleted, isNewFile, hunk] = [file, deletes, creates, undefined];
    if (deletes) files.set(name, null);
  };
  for (let index = 0; index < lines.length; index++) {
    const [line = '', next = ''] = [lines[index], lines[index + 1]];
    if (isFileHeader(line, next, hunk)) {
      const [source, target] = [nameIn(line), nameIn(lines[++index])];
      begin(NO_FILE.test(target) ? source : target, NO_FILE.test(target), NO_FILE.test(source));
    } else if (line.startsWith('diff --git ')) {
      const target = / (b\/.*)/.exec(line)?.[1] ?? line.split(' ').at(-1) ?? '';
      begin(target, next.startsWith('deleted file'), next.startsWith('new file'));
    } else if (/^(?:Index: .*\n=+$|=+\n--- )/.test(`${line}\n${next}`)) {
      hunk = undefined;
    } else if (!hunk && /^(?:rename|copy) from /.test(line)) {
      throw new InputError('A diff cannot rename or copy a file. Add the new file, and delete the old one if need be.');
    } else if (line.startsWith('@@')) {
      hunk = open(line);
    } else if (line.startsWith('\\ ')) {
      hunk?.unended?.push(hunk.lines.length - 1);
    } else if (hunk || /^[ +-]/.test(line)) {
      hunk ??= open('');
      hunk.lines.push(/^[ +-]/.test(line) ? line : ` ${line}`);
    }
  }
  return files;
}

function rangeIn(header: string): Pick<Hunk, 'near' | 'counts'> {
  const [, near, oldCount = 1, newCount = 1] = /^@@ -(\d+)(?:,(\d+))?(?: \+\d+(?:,(\d+))?)?/.exec(header) ?? [];
  return near === undefined ? {} : { near: Number(near), counts: [Number(oldCount), Number(newCount)] };
}

/** A change from `-- x` to `++ y` looks like a header. It is one only if it names files, or the hunk has no room for it. */
function isFileHeader(line: string, next: string, hunk: Hunk | undefined): boolean {
  if (!line.startsWith('--- ') || !next.startsWith('+++ ')) return false;
  const hasRoom = hunk && linesMissing(hunk).every((count) => count > 0);
  return !hasRoom || [line, next].every((each) => /[./]\w/.test(nameIn(each))) || nameIn(line) === nameIn(next);
}
