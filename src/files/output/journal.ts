import { appendFileSync, closeSync, existsSync, lstatSync, mkdirSync, openSync, readSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { chunksOfFile } from '../bytes.js';
import { hashOf } from '../hash.js';
import { withLock } from '../lock.js';
import { realPath } from '../paths.js';

/** What stands at a path: the hash of a file, `missing`, or `other` for a link, a folder and the like. */
export type State = string;
export const MISSING: State = 'missing';

export interface Entry {
  /** The states in which the file is ours to replace. During a write these are the old one and the new one. */
  states: State[];
  /** During an append: the size before it and after it. A kill may leave any size between the two. */
  growing?: [from: number, to: number];
}

export function stateOf(path: string): State {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return MISSING;
  return stats.isFile() ? hashOf(chunksOfFile(path)) : 'other';
}

/**
 * The record of what was written to one output, by any job. It is a log in the home, `outputs/HASH.jsonl`, named after
 * the output's path. Each line gives a file's entry anew, or with no name forgets them all.
 */
export class Journal {
  private readonly path: string;
  private readonly entries = new Map<string, Entry>();
  private bytesRead = 0;

  private readonly others = new Map<string, Journal>();

  constructor(
    private readonly home: string,
    output: string,
  ) {
    this.path = join(home, 'outputs', `${hashOf([realPath(output)])}.jsonl`);
  }

  exists(): boolean {
    return existsSync(this.path);
  }

  /** Runs work on the output, with the entries up to date and while no other process writes to it. */
  locked<T>(work: () => T | Promise<T>): Promise<T> {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    return withLock(`${this.path}.lock`, async () => {
      this.refresh();
      return work();
    });
  }

  get(name: string): Entry | undefined {
    return this.entries.get(name);
  }

  /** The states in which other outputs left a file: it may have been one by itself, or in any folder above it. */
  statesElsewhere(file: string): State[] {
    const path = realPath(file);
    const states: State[] = [];
    for (let output = path; output !== dirname(output); output = dirname(output)) {
      const journal = this.others.get(output) ?? new Journal(this.home, output);
      this.others.set(output, journal);
      journal.refresh();
      states.push(...(journal.get(relative(output, path).replaceAll(sep, '/'))?.states ?? []));
    }
    return states;
  }

  names(): string[] {
    this.refresh();
    return [...this.entries.keys()];
  }

  set(name: string, entry: Entry): void {
    this.append([{ name, ...entry }]);
  }

  /** Forgets every file but these. */
  reset(files = new Map<string, State[]>()): void {
    this.append([{}, ...[...files].map(([name, states]) => ({ name, states }))]);
  }

  /** The line end comes first, so that a line that a full disk cut short spoils no other. */
  private append(lines: object[]): void {
    appendFileSync(this.path, lines.map((line) => `\n${JSON.stringify(line)}`).join(''));
    this.refresh();
  }

  private refresh(): void {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    if (size <= this.bytesRead) return;
    const added = Buffer.alloc(size - this.bytesRead);
    const descriptor = openSync(this.path, 'r');
    try {
      this.bytesRead += readSync(descriptor, added, 0, added.length, this.bytesRead);
    } finally {
      closeSync(descriptor);
    }
    // A power cut may leave zeros in place of a later line and its line break.
    const lines = added.toString().replaceAll('\0', '\n').split('\n');
    for (const { name, ...entry } of lines.flatMap(parsed)) {
      if (name === undefined) this.entries.clear();
      else this.entries.set(name, entry);
    }
  }
}

function parsed(line: string): (Entry & { name?: string })[] {
  try {
    return line === '' ? [] : [JSON.parse(line)];
  } catch {
    return [];
  }
}

/** Whether a folder still holds a file that a batch wrote to it. */
export function holdsOutput(home: string, folder: string): boolean {
  return new Journal(home, folder).names().some((name) => name !== '' && existsSync(join(folder, name)));
}
