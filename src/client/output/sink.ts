import type { OutputRow } from '../../files/output/rows.js';

export type Rows = () => AsyncIterable<OutputRow>;

/** Where a batch's results go: a folder or a single file. */
export interface Sink {
  /** Records an output that an earlier release wrote. `isWhole` if that release is known to have finished it. */
  adopt(rows: Rows, isWhole: boolean): Promise<void>;
  /** Lets the next writes replace what a person has changed so far. */
  allowOverwrite(): Promise<void>;
  /** Throws InputError if the results would do harm there. */
  assertSafe(): Promise<void>;
  /** Throws InputError if no new result could be put there. */
  assertOpen(): Promise<void>;
  /** Begins writing row by row. False if this output cannot be written so. */
  begin(): Promise<boolean>;
  /** False if it has to begin again. */
  add(row: OutputRow): Promise<boolean>;
  /** Writes it whole, and names what needs naming. False if some result could not be delivered. */
  finish(rows: Rows): Promise<boolean>;
  /** As `finish`, for the rows that `isWanted` picks. What it wrote earlier of the others goes. */
  finishOnly(rows: Rows, isWanted: (row: OutputRow) => boolean): Promise<boolean>;
}
