import { existsSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../core/errors.js';
import { writeAtomically } from '../atomic.js';
import { hashOf } from '../hash.js';
import { foldersAbove, isWithin, realPath } from '../paths.js';
import { Journal, MISSING, type State, stateOf } from './journal.js';

/** A file that was `edited` or `deleted` is left so. One is `blocked` if a link or a file stands for its folder. */
export type FolderOutcome = 'written' | 'unchanged' | 'edited' | 'deleted' | 'blocked';

/** An output that is a folder. Names are relative, with forward slashes. No file that a person has changed is touched. */
export class OutputFolder {
  private readonly journal: Journal;

  /** `since` is when the job began. A file of which no output has a record is replaced only if it is older. */
  constructor(
    home: string,
    readonly path: string,
    private readonly since = Number.POSITIVE_INFINITY,
  ) {
    this.journal = new Journal(home, path);
  }

  /** Makes the folder. If it was missing, then no file of it counts as deleted. */
  create(): Promise<void> {
    return this.journal.locked(() => this.ensureFolder());
  }

  /** Refuses a tree whose mirror would reach into its input folder, or leave this one. */
  assertMirrors(input: string, names: string[]): void {
    const [source, target] = [realPath(input), realPath(this.path)];
    const written = new Set(this.journal.names());
    for (const name of names) {
      const path = join(target, name);
      if (isWithin(source, path) && (!isWithin(source, target) || (existsSync(path) && !written.has(name)))) {
        const harm = existsSync(path) ? 'overwrite the input' : 'add to the input the file';
        throw new InputError(`--out ${this.path} would ${harm} ${path}. Choose another place.`);
      }
      const obstacle = this.obstacleTo(name);
      if (obstacle)
        throw new InputError(
          `${obstacle} is a link or a file, where --out needs a folder. Move it, or choose another place.`,
        );
    }
  }

  /** Lets the next writes replace these files as they are now. */
  allowOverwrite(names: string[]): Promise<void> {
    return this.journal.locked(() => {
      for (const name of names.filter((one) => !this.obstacleTo(one))) {
        const current = stateOf(join(this.path, name));
        if (!this.isOurs(name, current)) this.journal.set(name, { states: [current] });
      }
    });
  }

  /** For a folder that was written with no record: the states that each file may have been left in. */
  async adopt(statesByName: () => Promise<Map<string, State[]>>): Promise<void> {
    if (this.journal.exists() || !existsSync(this.path)) return;
    const files = await statesByName();
    await this.journal.locked(() => {
      if (!this.journal.exists()) this.journal.reset(files);
    });
  }

  write(name: string, bytes: Buffer): Promise<FolderOutcome> {
    return this.journal.locked(async () => {
      this.ensureFolder();
      if (this.obstacleTo(name)) return 'blocked';
      const path = join(this.path, name);
      const [current, next] = [stateOf(path), hashOf([bytes])];
      if (current !== next) {
        if (!this.isOurs(name, current)) return current === MISSING ? 'deleted' : 'edited';
        this.journal.set(name, { states: [current, next] });
        mkdirSync(dirname(path), { recursive: true });
        await writeAtomically(path, bytes);
      }
      if (this.journal.get(name)?.states.join() !== next) this.journal.set(name, { states: [next] });
      return current === next ? 'unchanged' : 'written';
    });
  }

  /** Whether these are the bytes that were last written under this name. */
  wrote(name: string, bytes: Buffer): boolean {
    return this.journal.get(name)?.states.includes(hashOf([bytes])) ?? false;
  }

  /** Deletes a file of ours, unless it was edited. */
  remove(name: string): Promise<FolderOutcome> {
    return this.journal.locked(() => {
      if (this.obstacleTo(name)) return 'blocked';
      const path = join(this.path, name);
      const current = stateOf(path);
      if (!this.journal.get(name) || this.journal.get(name)?.states.join() === MISSING) return 'unchanged';
      if (current !== MISSING && !this.isOurs(name, current)) return 'edited';
      this.journal.set(name, { states: [current, MISSING] });
      rmSync(path, { force: true });
      this.journal.set(name, { states: [MISSING] });
      return 'written';
    });
  }

  private ensureFolder(): void {
    if (!existsSync(this.path)) this.journal.reset();
    mkdirSync(this.path, { recursive: true });
  }

  private isOurs(name: string, current: State): boolean {
    const entry = this.journal.get(name);
    if (entry || current === MISSING) return entry?.states.includes(current) ?? true;
    const path = join(this.path, name);
    const states = this.journal.statesElsewhere(path);
    if (states.length > 0 ? states.includes(current) : lstatSync(path).mtimeMs < this.since) return true;
    // To a later job this file will be an old one, and it must stand then too.
    this.journal.set(name, { states: [MISSING] });
    return false;
  }

  private obstacleTo(name: string): string | undefined {
    return foldersAbove(name)
      .map((folder) => join(this.path, folder))
      .find((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false);
  }
}
