import { SetupError } from '../../core/errors.js';
import type { BatchCheckpoint } from '../../core/job/batch.js';
import {
  type BatchHeader,
  type BatchSpec,
  type MoreRows,
  PAGE_MEMO,
  PAGE_WORKFLOW,
  pageId,
  type RowOrder,
} from '../../core/job/batch.js';
import type { RunHeader } from '../../core/job/record.js';
import { extendedSpec, resumedSpec } from '../../core/job/steering.js';
import { payloadBytes } from '../../core/limits.js';
import { hash } from '../../core/random.js';
import { carriedFrom, eventsOf } from '../carrying.js';
import type { Continuation } from '../job.js';
import { latestRunId, launch } from '../launch.js';
import type { Session } from '../session.js';
import { latestSettings, signal } from '../steering.js';
import { CELL_SETTINGS, ownSettings } from './input.js';
import { Manifest } from './manifest.js';
import { learnPages, RowStates, rowSucceeded } from './rows.js';

const PAGE = { bytes: 1_000_000, rows: 500 };

export interface Selection {
  /** Whether a row that has never run is to run. */
  fresh(key: number): boolean;
  /** Whether a row that has ended is to go on. */
  again(key: number, header: RunHeader): boolean;
}

/** Uploads the selected rows as pages from the end of the batch's queue. Gives the new end, and the rows' counts. */
export async function uploadRows(
  session: Session,
  batch: BatchHeader,
  selection: Selection,
  continuation: Continuation,
): Promise<Pick<BatchHeader, 'rows'> & { end: number }> {
  const { client } = await session.cluster();
  const manifest = new Manifest(session, batch.id);
  const layout = manifest.input()?.layout;
  const states = new RowStates(session, batch);
  await states.fetch(manifest.identities().map(({ key }) => key));

  let end = batch.queue.end;
  let page: RowOrder[] = [];
  let pageBytes = 0;
  const flush = async (): Promise<void> => {
    if (page.length === 0) return;
    await client.workflow.start(PAGE_WORKFLOW, {
      workflowId: pageId(batch.id, end++),
      taskQueue: batch.taskQueue,
      args: [page],
      memo: { [PAGE_MEMO]: page.map(({ own, again, ...identity }) => identity) },
      staticSummary: `${page.length} rows, kept for their batch`,
      startDelay: '3650 days',
      // One with this id is left from an upload that was interrupted.
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    });
    page = [];
    pageBytes = 0;
  };

  const rows = { total: 0, succeeded: 0, failed: 0 };
  for await (const { cells, changed, ...identity } of manifest.rows()) {
    const ended = states.ended(identity.key);
    let order: RowOrder | undefined;
    if (ended) {
      rows[rowSucceeded(ended) ? 'succeeded' : 'failed']++;
      if (selection.again(identity.key, ended)) order = await orderAgain(session, ended, identity, continuation);
    } else if (!states.isPending(identity.key)) {
      if (!selection.fresh(identity.key)) continue;
      if (!cells || !layout)
        throw new SetupError(
          `This machine has no copy of the rows of ${batch.id}. Run its batch command again, with --id ${batch.id}.`,
        );
      order = { ...identity, own: ownSettings(layout, cells) };
    }
    rows.total++;
    if (!order) continue;
    const bytes = payloadBytes(order);
    if (pageBytes + bytes > PAGE.bytes || page.length === PAGE.rows) await flush();
    page.push(order);
    pageBytes += bytes;
  }
  await flush();
  return { end, rows };
}

async function orderAgain(
  session: Session,
  ended: RunHeader,
  identity: Omit<RowOrder, 'own'>,
  { resumption, extension }: Continuation,
): Promise<RowOrder> {
  const spec = session.store.spec(ended.id);
  const own = { task: spec.task, ...Object.fromEntries(CELL_SETTINGS.map((setting) => [setting, spec[setting]])) };
  const again = {
    ...carriedFrom(session, ended, { resumption, extension }, await latestRunId(session, ended.id)),
    succeeded: rowSucceeded(ended),
  };
  return { ...identity, after: ended.sequence, hash: hash(JSON.stringify(own)), own, again };
}

/** Gives more rows to a batch that is under way. False if it finished first. */
export async function addToOpenBatch(session: Session, batch: BatchHeader, more: MoreRows): Promise<boolean> {
  const { client } = await session.cluster();
  if (!(await signal(client, batch.id, 'addRows', [more]))) return false;
  await learnPages(session, { ...batch, queue: { ...batch.queue, end: more.end } });
  return true;
}

/** Starts an execution of a new or finished batch on the pages up to `end`. */
export async function launchBatch(
  session: Session,
  batch: BatchHeader,
  { end, rows }: Awaited<ReturnType<typeof uploadRows>>,
  continuation: Continuation,
): Promise<boolean> {
  const { resumption = {}, extension, guidance } = continuation;
  const isNew = batch.sequence === 0;
  const resumed: BatchSpec = resumedSpec(latestSettings(session, batch), resumption);
  const earlier =
    session.store.checkpoints<BatchCheckpoint>(batch).findLast(({ saved }) => saved)?.saved?.guidance ?? [];
  const header: BatchHeader = {
    ...batch,
    status: 'running',
    stopReason: null,
    error: undefined,
    rows,
    active: [],
    queue: { first: batch.queue.end, end, started: 0 },
  };
  const started = await launch(session, header, {
    spec: extension ? extendedSpec(resumed, extension, resumed.maxPasses) : resumed,
    header,
    guidance: guidance === undefined ? earlier : [...earlier, guidance],
    events: isNew ? [] : eventsOf(continuation, 0),
    previousRunId: isNew ? undefined : await latestRunId(session, batch.id),
  });
  if (started) await learnPages(session, header);
  return started;
}
