import { parse, resolve } from 'node:path';
import { z } from 'zod';
import { NOTHING } from '../../core/budget/usage.js';
import { COMPARE } from '../../core/compare/comparison.js';
import { InputError } from '../../core/errors.js';
import type { BatchHeader, BatchSpec } from '../../core/job/batch.js';
import { assertSameRequest, checkedId, fingerprintOf, slug } from '../../core/job/ids.js';
import { newHeader } from '../../core/job/record.js';
import { type InputRow, matchRows, type RowMatch } from '../../core/job/row-matching.js';
import type { Warning } from '../../core/job/warnings.js';
import { hash, seededRandom, shuffled } from '../../core/random.js';
import type { Budget } from '../../core/settings/budget.js';
import { type RunSpec, type Settings, withoutUndefined } from '../../core/settings/settings.js';
import { validate } from '../../core/settings/validate.js';
import { count } from '../../core/settings/values.js';
import { withLock } from '../../files/lock.js';
import { assertRowOutput, outputKind } from '../../files/output/rows.js';
import { saveWorkerSettings } from '../hosting.js';
import { assertServable, prepare, queueFor, type StartOptions } from '../preparing.js';
import { ownQueue, type Session } from '../session.js';
import { type BatchContinuation, BatchHandle, wasCutShort } from './batch-handle.js';
import { type BatchSource, type BatchTable, identifyRows, ownSettings, readInput } from './input.js';
import { Manifest } from './manifest.js';
import { learnPages, RowStates } from './rows.js';

/** The budget holds for the batch as a whole; every other setting for each row. */
export interface BatchRequest extends Settings, BatchSource {
  reference?: string;
}

export interface BatchOptions extends StartOptions {
  /** Rows under way at once. Default: 8. At most 500. */
  concurrency?: number;
  /** A .jsonl, .csv or .tsv file or a folder, which `result` keeps up to date. */
  out?: string;
  /** Run only a seeded sample of this many rows. The same request without it runs the rest. */
  pilot?: number;
  /** When the batch exists already: try its failed rows again. */
  retryFailed?: boolean;
  /** When the batch exists already: run changed rows afresh. Otherwise they are named, and keep their results. */
  rerunChanged?: boolean;
}

export interface BatchPlan {
  table: BatchTable;
  rows: InputRow[];
  spec: BatchSpec;
  /** With the first row's settings, to tell what a worker must have. */
  sampleSpec: RunSpec;
  budget: Budget;
  fingerprint: Record<string, number>;
  warnings: Warning[];
}

const DEFAULT_CONCURRENCY = 8;
const optionsSchema = z.object({ concurrency: count(1, 500), pilot: count(1) }).partial();

/** Reads and checks the whole input. It starts nothing. */
export async function planBatch(session: Session, request: BatchRequest): Promise<BatchPlan> {
  const { input, template, draftColumn, sheet, delimiter, encoding, ...settings } = request;
  const table = await readInput({ input, template, draftColumn, sheet, delimiter, encoding });
  for (const line of table.skipped) session.log(`Left out: ${line}`);
  // Any task will do to resolve the shared settings. The template is what says whether the tasks are bounded.
  const first = ownSettings(table.layout, table.rows[0]?.cells ?? {});
  const runsTests = settings.strategy === 'code' || settings.strategy === COMPARE;
  const sample = {
    task: first.task.slice(0, 10_000) || 'none',
    ...(runsTests && !settings.tests && first.tests && { tests: first.tests }),
  };
  const prepared = await prepare(session, { ...settings, ...sample });
  const withoutSample = <T extends object>(whole: T): Omit<T, 'task'> =>
    Object.fromEntries(Object.entries(whole).filter(([key]) => !Object.hasOwn(sample, key))) as T;
  const spec = withoutSample(prepared.spec);
  const { maxCalls, maxTotalTokens, maxCost, maxTime, ...shared } = withoutSample(prepared.request);
  return {
    table,
    rows: identifyRows(table, spec),
    spec,
    sampleSpec: prepared.spec,
    budget: withoutUndefined({ maxCalls, maxTotalTokens, maxCost, maxTime }),
    // A batch that is run again may have other rows and a higher budget.
    fingerprint: fingerprintOf({ ...shared, template, draftColumn }),
    warnings: prepared.warnings,
  };
}

/** Starts a batch, or continues the one that has this id. Without an id, the same input and settings find it again. */
export async function startBatch(session: Session, request: BatchRequest, options: BatchOptions): Promise<BatchHandle> {
  validate(optionsSchema, options, 'The batch');
  const path = typeof request.input === 'string' ? resolve(request.input) : undefined;
  if (options.out !== undefined) assertRowOutput(options.out, [path]);
  const plan = await planBatch(session, request);
  const { spec, fingerprint } = plan;
  const name = path ? parse(path).base : 'rows';
  const id = checkedId(
    options.id ??
      `${slug(parse(name).name)}-${hash(JSON.stringify([path ?? plan.rows, fingerprintOf({ fingerprint })]))
        .toString(36)
        .slice(-6)}`,
  );
  const handle = new BatchHandle(session, id);

  const existing = await session.find(id);
  if (existing && existing.kind !== 'batch')
    throw new InputError(`The id ${id} is taken by a run. Choose another --id.`);
  if (existing) assertSameRequest(id, existing.fingerprint, fingerprint);
  const taskQueue = existing?.taskQueue ?? queueFor(session, id, options);
  if (!existing) await assertServable(session, plan.sampleSpec, taskQueue === ownQueue(id), options);
  await saveWorkerSettings(session, id, options.worker);
  const rows = await saveInput(session, id, existing, plan, { ...options, path });
  const sample = new Set(
    shuffled(rows, seededRandom(spec.seed, 'pilot'))
      .slice(0, options.pilot)
      .map(({ key }) => key),
  );
  const fresh = (key: number): boolean => sample.has(key);

  if (existing) {
    await handle.goOn(existing, await continuationOf(session, existing, plan.budget, fresh, options), options.detach);
    return handle;
  }
  const header: BatchHeader = {
    kind: 'batch',
    ...newHeader(spec.strategy, name, { id, taskQueue, fingerprint }),
    warnings: plan.warnings,
    rows: { total: 0, succeeded: 0, failed: 0 },
    concurrency: options.concurrency ?? DEFAULT_CONCURRENCY,
    active: [],
    queue: { first: 0, end: 0, started: 0 },
    charged: NOTHING,
    elapsedMs: 0,
    rowMs: 0,
  };
  const [{ launchBatch, uploadRows }, { serveJob }, { syncJob }] = await Promise.all([
    import('./hand-over.js'),
    import('../steering.js'),
    import('../sync.js'),
  ]);
  const started = await withLock(`${session.lockOf(id)}.rows`, async () => {
    if (await syncJob(session, id)) return false;
    await session.store.replaceSpec(id, spec);
    return launchBatch(session, header, await uploadRows(session, header, { fresh, again: () => false }, {}), {});
  });
  if (!started)
    throw new InputError(
      `The id ${id} has just been taken. Run the command again to join that job, or choose another --id.`,
    );
  await syncJob(session, id);
  await serveJob(session, header, options.detach ?? false);
  return handle;
}

/** Tells which rows are new and which have changed, and stores the input. The table's text is let go after that. */
async function saveInput(
  session: Session,
  id: string,
  existing: BatchHeader | null,
  { table, rows: inputRows }: BatchPlan,
  { path, out, rerunChanged }: BatchOptions & { path?: string },
): Promise<RowMatch[]> {
  const manifest = new Manifest(session, id);
  let rows = matchRows([], inputRows);
  if (existing) {
    await learnPages(session, existing);
    const known = manifest.handed().rows;
    const states = new RowStates(session, existing);
    await states.fetch(known.map(({ key }) => key));
    rows = matchRows(known, inputRows).map((row) => ({
      ...row,
      changed: row.changed && (states.isPending(row.key) || states.ended(row.key) !== null),
    }));
    const changed = rows.filter((row) => row.changed);
    let spareKey = [...known, ...rows].reduce((highest, { key }) => Math.max(highest, key), 0);
    if (changed.length > 0) session.log(describeChanged(changed, rerunChanged));
    if (rerunChanged) rows = rows.map((row) => (row.changed ? { ...row, key: ++spareKey, changed: false } : row));
  }
  const { layout, columns, headers } = table;
  await manifest.saveInput(
    { layout, columns, headers, path, out: out && resolve(out) + (outputKind(out) === 'folder' ? '/' : ''), rows },
    (index) => table.rows[index]?.cells ?? {},
  );
  table.rows = [];
  return rows;
}

function describeChanged(changed: RowMatch[], rerun = false): string {
  const names = changed.slice(0, 50).map(({ row, id }) => `row ${row}${id === undefined ? '' : ` (${id})`}`);
  const more = changed.length > names.length ? ` and ${changed.length - names.length} more` : '';
  return `Changed since the batch began: ${names.join(', ')}${more}. ${rerun ? 'Each runs afresh.' : 'Each keeps its earlier result; add --rerun-changed to run it afresh.'}`;
}

async function continuationOf(
  session: Session,
  existing: BatchHeader,
  budget: Budget,
  fresh: (key: number) => boolean,
  options: BatchOptions,
): Promise<BatchContinuation> {
  const { extensionFor, latestSettings } = await import('../steering.js');
  const before = latestSettings(session, existing);
  const isRaised = Object.entries(budget).some(([key, cap]) => before[key as keyof Budget] !== cap);
  const hasBudget = isRaised || existing.stopReason !== 'budget';
  return {
    ...(isRaised && (await extensionFor(session, existing, budget))),
    concurrency: options.concurrency,
    selection: {
      fresh: (key) => hasBudget && fresh(key),
      again: (_, run) => hasBudget && (run.status === 'failed' ? (options.retryFailed ?? false) : wasCutShort(run, {})),
    },
  };
}
