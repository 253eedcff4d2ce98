import type { Hash } from 'node:crypto';
import { appendFileSync, existsSync, statSync } from 'node:fs';
import type { Chunks } from '../atomic.js';
import { chunksOfFile } from '../bytes.js';
import { newHash } from '../hash.js';
import { realPath } from '../paths.js';
import { Journal, MISSING, type State, stateOf } from './journal.js';
import { writeStreamed } from './streamed.js';

/** `withheld`: the file was edited, and lacks results that are new since it was written. */
export type FileOutcome = 'written' | 'unchanged' | 'edited' | 'withheld';

/** The one entry of a single file's journal. */
const NAME = '';

/** Thrown at the end of a file's content, so that it does not replace the old file. */
class Abandoned extends Error {
  constructor(readonly outcome: FileOutcome) {
    super(outcome);
  }
}

/** An output that is one file. It is replaced or added to only while nobody else has edited it. */
export class OutputFile {
  private readonly journal: Journal;
  /** The file as this object left it, so that an append need not read it. */
  private left?: { hash: Hash; stamp: string };

  constructor(
    home: string,
    readonly path: string,
  ) {
    this.journal = new Journal(home, path);
  }

  async isEdited(): Promise<boolean> {
    return this.isFilled() && this.journal.locked(() => !this.isOurs(this.state()));
  }

  /** Lets the next write replace the file as it is now. */
  async allowOverwrite(): Promise<void> {
    if (await this.isEdited()) await this.journal.locked(() => this.journal.set(NAME, { states: [this.state()] }));
  }

  /** For a file that was written with no record: `statesOf` gives those that it may have been left in. */
  async adopt(statesOf: (current: State) => Promise<State[]>): Promise<void> {
    if (this.journal.exists() || !this.isFilled()) return;
    const states = await statesOf(this.state());
    await this.journal.locked(() => this.journal.exists() || this.journal.set(NAME, { states }));
  }

  async write(chunks: Chunks): Promise<FileOutcome> {
    if (this.isStream()) return writeStreamed(this.path, chunks).then(() => 'written');
    return this.journal.locked(async () => {
      const hash = newHash();
      this.left = undefined;
      if (!this.isOurs(this.state())) {
        for await (const chunk of chunks) hash.update(chunk);
        return this.refusal(hash.digest('hex'));
      }
      const outcome = await writeStreamed(this.path, this.checkedAtEnd(chunks, hash)).then(
        (): FileOutcome => 'written',
        (error) => (error instanceof Abandoned ? error.outcome : Promise.reject(error)),
      );
      if (outcome === 'written' || outcome === 'unchanged') this.confirm(hash);
      return outcome;
    });
  }

  /** Adds to what `write` wrote. False, with nothing added, if anyone has touched the file since. */
  async append(text: string): Promise<boolean> {
    if (text === '') return true;
    if (this.isStream()) return writeStreamed(this.path, [text]).then(() => true);
    return this.journal.locked(() => {
      if (this.left?.stamp !== this.stamp()) return false;
      const { hash } = this.left;
      const { size } = statSync(this.path);
      const states = [hash.copy().digest('hex'), hash.update(text).copy().digest('hex')];
      this.left = undefined;
      this.journal.set(NAME, { states, growing: [size, size + Buffer.byteLength(text)] });
      appendFileSync(this.path, text);
      this.confirm(hash);
      return true;
    });
  }

  /** The content may take a while, so the file is looked at again just before it is replaced. */
  private async *checkedAtEnd(chunks: Chunks, hash: Hash): AsyncGenerator<string | Uint8Array> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      yield chunk;
    }
    const [current, next] = [this.state(), hash.copy().digest('hex')];
    if (current === next) throw new Abandoned('unchanged');
    if (!this.isOurs(current)) throw new Abandoned(this.refusal(next));
    this.journal.set(NAME, { states: [current, next] });
  }

  private refusal(next: State): FileOutcome {
    return this.journal.get(NAME)?.states.includes(next) ? 'edited' : 'withheld';
  }

  private confirm(hash: Hash): void {
    const state = hash.copy().digest('hex');
    if (this.journal.get(NAME)?.states.join() !== state) this.journal.set(NAME, { states: [state] });
    this.left = { hash, stamp: this.stamp() };
  }

  private isOurs(current: State): boolean {
    const entry = this.journal.get(NAME);
    if (current === MISSING) return true;
    const states = entry?.states ?? this.journal.statesElsewhere(this.path);
    if (states.length === 0 || states.includes(current)) return true;
    if (!entry?.growing) return false;
    const [from, to] = entry.growing;
    return statSync(this.path).size < to && hashOfStart(this.path, from) === entry.states[0];
  }

  private state(): State {
    return this.isFilled() ? stateOf(realPath(this.path)) : MISSING;
  }

  /** An empty file counts as missing: a shell leaves one when it redirects to the output. */
  private isFilled(): boolean {
    return existsSync(this.path) && !this.isStream() && statSync(this.path).size > 0;
  }

  private stamp(): string {
    const stats = statSync(this.path, { bigint: true, throwIfNoEntry: false });
    return [stats?.ino, stats?.size, stats?.mtimeNs].join();
  }

  /** A device or a pipe holds nothing that could be lost. */
  private isStream(): boolean {
    return existsSync(this.path) && !statSync(this.path).isFile();
  }
}

function hashOfStart(path: string, length: number): State {
  const hash = newHash();
  let left = length;
  for (const chunk of chunksOfFile(path)) {
    hash.update(chunk.subarray(0, Math.max(0, left)));
    left -= chunk.length;
  }
  return hash.digest('hex');
}
