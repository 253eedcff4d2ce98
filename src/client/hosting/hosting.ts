import type { BatchHeader, Header } from '../../core/job/batch.js';
import type { CallLabel } from '../../store/log/entries.js';
import type { RowStates } from '../../store/row-states.js';

/** All that a client does differently on the embedded server and on a cluster. */
export interface Hosting {
  /** For messages. */
  readonly name: string;
  /** Whether a shared queue has workers that run apart from this client. */
  readonly hasSharedWorkers: boolean;
  /** Whether the store lists every row of a batch, without a look at Temporal. */
  readonly storesEveryRow: boolean;
  /** The task queue of a new job that names none. */
  defaultQueue(id: string): string;
  /** The job's current header, with its record in the store. Null if there is no such job. */
  find(id: string): Promise<Header | null>;
  /** The current headers of these runs, without fetching their records. */
  peek(ids: string[]): Promise<(Header | null)[]>;
  /** The headers of jobs that the store may lack, or hold an older state of. */
  remoteHeaders(): Promise<Header[]>;
  /** Makes sure that the store has those of these rows that have ended. */
  syncRows(states: RowStates, keys: number[]): Promise<void>;
  /** Makes sure that the store has every row of the batch that has ended. Gives the header to read them with. */
  syncBatch(header: BatchHeader): Promise<BatchHeader>;
  /** Makes sure that the store has every run that may have made a call since this time, in milliseconds since 1970. */
  syncCalls(since: number): Promise<ClusterCalls>;
  /** The Temporal UI's list of workflows, if its address is known. It starts no server. */
  uiAddress(): Promise<string | undefined>;
  /** Whether this client appends to the batch's output as rows end. Two writers of one file would interleave. */
  writesOutput(id: string): boolean;
}

/** What a cluster knows of calls, beyond the store. */
export interface ClusterCalls {
  /** By run id, the answered calls of runs that are open or were cut off, since their latest calls are in no checkpoint. */
  fetched: Map<string, CallLabel[]>;
  /** The header of each execution, also of one whose id has been used again. */
  listed: Header[];
}
