import { newRowUse } from '../../core/budget/row-use.js';
import { NOTHING } from '../../core/budget/usage.js';
import { InputError } from '../../core/errors.js';
import type { BatchHeader, BatchSpec, RowKey } from '../../core/job/batch.js';
import { assertSameRequest, idTaken } from '../../core/job/ids.js';
import type { KeepHistory } from '../../core/job/keep-history.js';
import { isFinished, newHeader } from '../../core/job/record.js';
import { rowOf } from '../../core/job/sections.js';
import { seededRandom, shuffled } from '../../core/random.js';
import type { Budget } from '../../core/settings/budget.js';
import { settingOf } from '../../core/settings/settings.js';
import { withLock } from '../../files/lock.js';
import { latestSettings } from '../../store/latest-settings.js';
import type { RunStore } from '../../store/store.js';
import { BatchHandle } from '../handles/batch-handle.js';
import { ownQueue, rowsLock } from '../hosting/own-queue.js';
import { saveWorkerSettings } from '../hosting/worker-settings.js';
import type { Session } from '../session.js';
import { type BatchContinuation, isUnfinished } from '../steer/row-selection.js';
import { type BatchPlan, type BatchRequest, planBatch } from './batch-plan.js';
import { rowCeiling } from './forecast.js';
import { concurrencyFor, queueFor, type StartOptions, withCommands } from './options.js';
import { saveInput } from './save-input.js';
import { assertServable } from './servable.js';
import { waitingRowCeiling } from './waiting-rows.js';

export interface BatchOptions extends StartOptions {
  /** A .jsonl, .csv, .tsv or .xlsx file or a folder, which `result` keeps up to date. */
  out?: string;
  /** Replace output that someone has edited or deleted since it was written. Otherwise it stands, and is named. */
  overwrite?: boolean;
  /** Run only a seeded sample of this many rows. The same request without it runs the rest. */
  pilot?: number;
  /** When the batch exists already: try its failed rows again. */
  retryFailed?: boolean;
  /** When the batch exists already: run changed rows afresh. Otherwise they are named, and keep their results. */
  rerunChanged?: boolean;
  /** Which finished rows stay in Temporal, once `result` has them in the run store. Default: as before, or all. */
  keepHistory?: KeepHistory;
}

/** Starts a batch, or continues the one that has this id. Without an id, the same input and settings find it again. */
export async function startBatch(session: Session, request: BatchRequest, options: BatchOptions): Promise<BatchHandle> {
  return startPlanned(session, await planBatch(session.setup, request, options), options);
}

export async function startPlanned(session: Session, plan: BatchPlan, given: BatchOptions): Promise<BatchHandle> {
  const { setup, store, connection, jobs } = session;
  const options = withCommands(given, plan.commands);
  const { id, name, path, spec, fingerprint } = plan;
  const tier = settingOf(spec, 'serviceTier');
  const concurrency = concurrencyFor(tier, options);
  const handle = new BatchHandle(session, id, { overwrite: options.overwrite });

  const existing = await jobs.find(id);
  if (existing && existing.kind !== 'batch') throw idTaken(`The id ${id} is taken by a run. Choose another --id.`);
  if (existing) assertSameRequest(id, existing.fingerprint, fingerprint);
  handle.wasRunning = existing?.status === 'running';
  const taskQueue = existing?.taskQueue ?? queueFor(session, id, options);
  if (!existing) await assertServable(setup, plan.sampleSpec, taskQueue === ownQueue(id), options);
  await saveWorkerSettings(setup, store, id, options.worker);
  const isTierChanged = existing !== null && changesTier(store, existing, spec);
  const ceiling =
    existing && !isTierChanged ? undefined : await (tier === 'batch' ? waitingRowCeiling : rowCeiling)(setup, plan);
  if (existing) await handle.adoptOutput(existing, options.out);
  const rows = await saveInput(session, id, existing, plan, { ...options, path });
  if (!existing) await handle.claimOutput();
  const sample = new Set(
    shuffled(rows, seededRandom(spec.seed, 'pilot'))
      .slice(0, options.pilot)
      .map(({ key }) => key),
  );
  const fresh = (key: RowKey): boolean => sample.has(rowOf(key));

  options.signal?.throwIfAborted();
  if (existing) {
    // A run's caps are part of its request, so only `extend` can have changed them.
    const budget = plan.bySection === 'document' ? {} : plan.budget;
    const tierChange = {
      terms: { serviceTier: spec.serviceTier, finishBy: spec.finishBy },
      rowUse: newRowUse(latestSettings(store, existing).maxPasses, ceiling),
    };
    const continuation = await continuationOf(session, existing, budget, fresh, options);
    await handle.continueWith(
      existing,
      { ...continuation, ...(isTierChanged && { tierChange, concurrency }) },
      options.detach,
    );
    return handle;
  }
  const header: BatchHeader = {
    kind: 'batch',
    ...newHeader(spec.strategy, name, { id, taskQueue, fingerprint, tags: plan.tags }),
    warnings: plan.warnings,
    rows: { total: 0, succeeded: 0, failed: 0 },
    concurrency,
    bySection: plan.bySection,
    active: [],
    queue: { first: 0, end: 0, started: 0 },
    charged: NOTHING,
    rowUse: newRowUse(spec.maxPasses, ceiling),
    elapsedMs: 0,
    rowMs: 0,
  };
  const [{ launchBatch }, { uploadRows }, { ensureWorker }, { syncJob }] = await Promise.all([
    import('../steer/continue-batch.js'),
    import('../steer/upload-rows.js'),
    import('../steer/launch.js'),
    import('../hosting/sync.js'),
  ]);
  const started = await withLock(rowsLock(store, id), async () => {
    if (await syncJob(connection, store, id)) return false;
    await store.replaceSpec(id, spec);
    return launchBatch(session, header, await uploadRows(session, header, { fresh, again: () => false }, {}), {});
  });
  if (!started)
    throw idTaken(`The id ${id} has just been taken. Run the command again to join that job, or choose another --id.`);
  await syncJob(connection, store, id);
  await ensureWorker(session, header, options.detach ?? false);
  return handle;
}

/** Whether the request has another service tier or deadline than the batch, which only a finished batch can take. */
function changesTier(store: RunStore, existing: BatchHeader, spec: BatchSpec): boolean {
  const before = latestSettings(store, existing);
  const tier = settingOf(before, 'serviceTier');
  if (tier === settingOf(spec, 'serviceTier') && before.finishBy === spec.finishBy) return false;
  if (isFinished(existing.status)) return true;
  throw new InputError(
    `${existing.id} is under way with --service-tier ${tier}${before.finishBy ? ` --finish-by ${before.finishBy}` : ''}. To change that, run "autoreason stop ${existing.id}" first; nothing is lost.`,
  );
}

async function continuationOf(
  session: Pick<Session, 'setup' | 'store' | 'hosting'>,
  existing: BatchHeader,
  budget: Budget,
  fresh: (key: RowKey) => boolean,
  options: BatchOptions,
): Promise<BatchContinuation> {
  const { extensionFor } = await import('../steer/changes.js');
  const before = latestSettings(session.store, existing);
  const isRaised = Object.entries(budget).some(([key, cap]) => before[key as keyof Budget] !== cap);
  const hasBudget = isRaised || existing.stopReason !== 'budget';
  return {
    ...(isRaised && (await extensionFor(session, existing, budget))),
    concurrency: options.concurrency,
    selection: {
      fresh: (key) => hasBudget && fresh(key),
      again: (_, run) =>
        hasBudget && (run.status === 'failed' ? (options.retryFailed ?? false) : isUnfinished(run, existing)),
    },
  };
}
