import type { Client } from '@temporalio/client';
import { settleEnd, settleEnds } from '../../activities/job-ends.js';
import type { Header } from '../../core/job/batch.js';
import { isFinished } from '../../core/job/record.js';
import { gapsOf } from '../../store/gaps.js';
import { closeLog } from '../../store/log/writer.js';
import type { RunStore } from '../../store/store.js';
import { inParallel } from '../../temporal/in-parallel.js';
import type { LazyConnection } from './connection.js';
import { type Execution, latestExecution } from './executions.js';
import { historyOf } from './job-history.js';

/** Brings the store up to date with Temporal, which on a cluster holds the only record. */
export async function syncJob(connection: LazyConnection, store: RunStore, id: string): Promise<Header | null> {
  const { client } = await connection.open();
  const execution = await latestExecution(client, id);
  if (!execution || store.wasPruned(execution.header)) return null;
  await fillStore(store, client, execution);
  return execution.header;
}

/** Stores the record of each of these runs whose workflow has closed. */
export async function syncClosedRuns(connection: LazyConnection, store: RunStore, ids: string[]): Promise<void> {
  const { client } = await connection.open();
  await inParallel(ids, async (id) => {
    const execution = await latestExecution(client, id);
    if (execution && !execution.isOpen) await fillStore(store, client, execution);
  });
}

export async function syncEnds(connection: LazyConnection, store: RunStore, ids: string[]): Promise<void> {
  await settleEnds((await connection.open()).client, store, ids);
}

export async function fillStore(store: RunStore, client: Client, { header, description }: Execution): Promise<void> {
  await settleEnd(client, store, header.id);
  let stored = store.header(header.id);
  if (stored && stored.startedAt !== header.startedAt) {
    // The id has been used again since that record was fetched. The old one is set aside, never lost.
    await store.setAside(stored);
    stored = null;
  }
  const have = stored?.sequence ?? -1;
  if (have < header.sequence) await readExecution(store, client, header.id, description.runId, have);
  const now = store.header(header.id);
  // A run that has no checkpoint yet, or that was terminated, has a header that no checkpoint holds.
  if (!now || (now.sequence === header.sequence && now.status !== header.status)) {
    await store.saveHeader(header);
  } else if (description.status.name === 'TERMINATED' && !isFinished(now.status)) {
    // The memo may be older than the last checkpoint.
    await store.saveHeader({ ...now, status: header.status, parked: undefined, error: header.error });
  }
}

/** Copies from history what these jobs' records lack, as far as Temporal still has it. */
export async function mendRecords(connection: LazyConnection, store: RunStore, ids: string[]): Promise<void> {
  const { client } = await connection.open();
  await inParallel(ids, async (id) => {
    let runId = (await latestExecution(client, id))?.description.runId;
    let spec: object | undefined;
    // What this process remembers of the log may be what is damaged.
    closeLog(store.folderOf(id));
    for (let gaps = gapsOf(store, id); runId && gaps; gaps = gapsOf(store, id)) {
      const history = await historyOf(client, id, runId);
      if (!history) break;
      const logged = store.loggedCalls(id);
      for (const [number, call] of history.calls) if (!logged.has(number)) store.saveCall(id, call);
      for (const one of history.checkpoints) if (gaps.sequences.has(one.header.sequence)) await store.saveBody(one);
      ({ spec, previousRunId: runId } = history);
    }
    // The earliest execution has the input, before any steering.
    if (spec) await store.saveSpec(id, spec);
  });
}

/** Stores the checkpoints of one execution, after those of the earlier ones that the store lacks. */
async function readExecution(store: RunStore, client: Client, id: string, runId: string, have: number): Promise<void> {
  const history = await historyOf(client, id, runId);
  // Retention has ended for that execution, so the record starts later.
  if (!history) return;
  const { spec, firstSequence, previousRunId, checkpoints, calls } = history;
  if (previousRunId && firstSequence > have) await readExecution(store, client, id, previousRunId, have);
  await store.saveSpec(id, spec);
  for (const checkpoint of checkpoints.filter(({ header }) => header.sequence > have)) {
    const numbers = 'calls' in checkpoint ? checkpoint.calls : [];
    for (const call of numbers.flatMap((number) => calls.get(number) ?? [])) store.saveCall(id, call);
    await store.save(checkpoint);
  }
}
