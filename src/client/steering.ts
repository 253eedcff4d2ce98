import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, WorkflowNotFoundError } from '@temporalio/client';
import { lookUpPrices } from '../config/prices.js';
import { resolveProviders } from '../config/providers.js';
import { InputError } from '../core/errors.js';
import type { BatchCheckpoint, BatchSpec, Header } from '../core/job/batch.js';
import type { Resumption, Steering } from '../core/job/contract.js';
import { jobIdOf } from '../core/job/ids.js';
import { type Checkpoint, isFinished } from '../core/job/record.js';
import { extendedSpec, resumedSpec, STEERING_ARGUMENTS } from '../core/job/steering.js';
import { budgetSchema } from '../core/settings/budget.js';
import { type Models, modelsSchema, namedModels } from '../core/settings/models.js';
import { withoutUndefined } from '../core/settings/settings.js';
import { validate } from '../core/settings/validate.js';
import { assertPriced, strategyNamed } from '../strategies/spec.js';
import { assertDetachable, configOfJob, hostDetached, hostJob, saveWorkerSettings } from './hosting.js';
import type { Continuation, ExtendOptions } from './job.js';
import { ownQueue, type Session } from './session.js';
import { fillStore, lookUp } from './sync.js';

/** What `extend` adds when it is given no amount. */
const DEFAULT_FURTHER_PASSES = 5;
/** Longer than a killed worker's workflow task takes to time out. */
const ACKNOWLEDGE_WITHIN_MS = 20_000;

/** A job's settings with all that steering has changed, as far as its record shows. */
export function latestSettings({ store }: Session, header: Header): BatchSpec {
  const spec = store.spec<BatchSpec>(header.id);
  if (header.kind === 'batch')
    return store.checkpoints<BatchCheckpoint>(header).findLast(({ saved }) => saved)?.saved?.spec ?? spec;
  const settings = store.checkpoints<Checkpoint>(header).findLast((checkpoint) => checkpoint.settings)?.settings;
  const { task, draft, reference, prompts } = spec as BatchSpec & { task: string };
  return settings ? withoutUndefined({ ...settings, task, draft, reference, prompts }) : spec;
}

export async function resumptionFor(session: Session, header: Header, given: Models): Promise<Resumption> {
  const models = validate(modelsSchema, withoutUndefined(given), 'The models');
  if (Object.keys(models).length === 0) return {};
  const resumption = { models, prices: await pricesFor(session, header, namedModels(models)) };
  assertCostCanBeHeld(session, resumedSpec(latestSettings(session, header), resumption));
  return resumption;
}

export async function extensionFor(
  session: Session,
  header: Header,
  options: ExtendOptions,
  guidance?: string,
): Promise<Continuation> {
  const { passes, maxPasses, ...caps } = withoutUndefined(options);
  const budget = validate(budgetSchema, caps, 'The extension');
  const hasAmount = passes !== undefined || maxPasses !== undefined || Object.keys(budget).length > 0;
  if (!hasAmount && header.stopReason === 'budget') {
    throw new InputError(
      `${header.id} stopped at its budget. Give a higher total with --max-calls, --max-total-tokens, --max-cost or --max-time.`,
    );
  }
  const wanted = withoutUndefined({ passes: hasAmount ? passes : DEFAULT_FURTHER_PASSES, maxPasses, budget });
  const extension = validate(STEERING_ARGUMENTS.extend, wanted, 'The extension');
  if (guidance !== undefined) validate(STEERING_ARGUMENTS.guide, guidance, 'The guidance');
  const settings = latestSettings(session, header);
  const tightens = (['maxCalls', 'maxTotalTokens', 'maxCost'] as const).some(
    (cap) => (budget[cap] ?? Infinity) < (settings[cap] ?? Infinity),
  );
  if (tightens && header.kind === 'batch' && !isFinished(header.status)) {
    throw new InputError(
      `The rows under way cannot be held to a new or lower cap. Run "autoreason stop ${header.id}" first; nothing is lost.`,
    );
  }
  // A price may have been added to the config since the job began.
  const unpriced = namedModels(settings).filter((model) => !Object.hasOwn(settings.prices, model));
  const resumption = budget.maxCost === undefined ? {} : { prices: await pricesFor(session, header, unpriced) };
  if (budget.maxCost !== undefined && header.usage.cost === null && settings.maxCost === undefined) {
    throw new InputError(
      `What ${header.id} has cost so far is unknown, so --max-cost cannot be held. Use --max-calls.`,
    );
  }
  assertCostCanBeHeld(session, extendedSpec(resumedSpec(settings, resumption), extension, 0));
  return { extension, guidance, resumption };
}

async function pricesFor(session: Session, { id }: Header, models: string[]): Promise<Resumption['prices']> {
  const { prices, providers = {} } = await configOfJob(session, id);
  return lookUpPrices(models, prices, resolveProviders(providers, session.env));
}

function assertCostCanBeHeld({ options }: Session, spec: BatchSpec): void {
  if (spec.maxCost !== undefined) assertPriced({ task: '', ...spec }, strategyNamed(spec.strategy, options.strategies));
}

/** Signals a job whose workflow is open, and gives the sequence that it had before. Null if it has closed. */
export async function steerOpenJob(
  session: Session,
  header: Header,
  { resumption, extension, guidance }: Continuation,
): Promise<number | null> {
  const { client } = await session.cluster();
  let sighting = await lookUp(client, header.id);
  // A job that is writing its last words would ignore the signals.
  for (let look = 0; look < 50 && sighting?.isOpen && isFinished(sighting.header.status); look++) {
    await sleep(100);
    sighting = await lookUp(client, header.id);
  }
  if (sighting && !sighting.isOpen) await fillStore(session.store, client, sighting);
  if (!sighting?.isOpen) return null;
  if (guidance !== undefined && !(await signal(client, header.id, 'guide', [guidance]))) return null;
  if (extension && !(await signal(client, header.id, 'extend', [extension]))) return null;
  return (await signal(client, header.id, 'resume', [resumption])) ? sighting.header.sequence : null;
}

/** Sees that a job with a queue of its own has a worker. */
export async function serveJob(session: Session, header: Header, detach: boolean): Promise<void> {
  session.latestJob = header.id;
  if (header.taskQueue !== ownQueue(header.id)) return;
  if (detach) assertDetachable(session);
  await saveWorkerSettings(session, header.id);
  if (session.lacksWorker(header)) await (detach ? hostDetached : hostJob)(session, header.id);
}

/** Signals a job and waits until it has taken the signal in, with a worker that calls no model if it has none. */
export async function deliver<Name extends keyof Steering>(
  session: Session,
  header: Header,
  name: Name,
  args: Steering[Name],
): Promise<boolean> {
  validate(STEERING_ARGUMENTS[name], args[0], 'The guidance');
  if (isFinished(header.status)) return false;
  const { id } = header;
  const { client } = await session.cluster();
  const before = (await lookUp(client, id))?.header.sequence ?? header.sequence;
  if (!(await signal(client, id, name, args))) return false;
  const isIdle = session.lacksWorker(header);
  if (isIdle) await hostJob(session, id, true);
  try {
    for (const deadline = Date.now() + ACKNOWLEDGE_WITHIN_MS; Date.now() < deadline; await sleep(100)) {
      const sighting = await lookUp(client, id);
      const isTaken =
        name === 'stop'
          ? false
          : (sighting?.header.sequence ?? 0) > before && (name !== 'pause' || sighting?.header.status !== 'running');
      if (!sighting?.isOpen || isTaken) return true;
    }
    session.log(`No worker has taken the ${name} yet. It is in history, and applies as soon as one does.`);
    return true;
  } finally {
    if (isIdle) await session.hosts.get(jobIdOf(id))?.stop();
  }
}

export async function signal(client: Client, id: string, name: string, args: unknown[]): Promise<boolean> {
  try {
    await client.workflow.getHandle(id).signal(name, ...args);
    return true;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return false;
    throw error;
  }
}
