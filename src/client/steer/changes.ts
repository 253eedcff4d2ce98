import { capWarnings } from '../../config/cap-warnings.js';
import { lookUpPrices } from '../../config/prices.js';
import { resolveProviders } from '../../config/providers.js';
import { InputError } from '../../core/errors.js';
import type { BatchSpec, Header } from '../../core/job/batch.js';
import type { Resumption } from '../../core/job/contract.js';
import { isFinished } from '../../core/job/record.js';
import { extendedSpec, lowersCaps, resumedSpec, STEERING_ARGUMENTS } from '../../core/job/steering.js';
import { budgetSchema } from '../../core/settings/budget.js';
import { type Models, modelsSchema, namedModels } from '../../core/settings/models.js';
import { withoutUndefined } from '../../core/settings/settings.js';
import { validate } from '../../core/settings/validate.js';
import { latestSettings } from '../../store/latest-settings.js';
import type { RunStore } from '../../store/store.js';
import { assertPriced } from '../../strategies/spec.js';
import { registryOfJob } from '../hosting/job-registry.js';
import { configOfJob } from '../hosting/worker-settings.js';
import { Spend } from '../read/spend.js';
import type { Session } from '../session.js';
import type { Setup } from '../setup.js';
import type { Continuation, ExtendOptions } from './continuation.js';

/** What `extend` adds when it is given no amount. */
const DEFAULT_FURTHER_PASSES = 5;

/** Checks the models that `resume` was given, and looks up their prices. */
export async function resumptionFor(
  { setup, store }: Pick<Session, 'setup' | 'store'>,
  header: Header,
  given: Models,
): Promise<Resumption> {
  const models = validate(modelsSchema, withoutUndefined(given), 'The models');
  if (Object.keys(models).length === 0) return {};
  const resumption = { models, prices: await pricesFor(setup, store, header, namedModels(models)) };
  await checkCaps(setup, store, header, resumedSpec(latestSettings(store, header), resumption));
  return resumption;
}

/** Checks what `extend` was given, and refuses a cap that could not be enforced. */
export async function extensionFor(
  session: Pick<Session, 'setup' | 'store' | 'hosting'>,
  header: Header,
  options: ExtendOptions,
  guidance?: string,
): Promise<Continuation> {
  const { setup, store } = session;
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
  const settings = latestSettings(store, header);
  const isLower = lowersCaps(settings, budget);
  if (isLower && header.kind === 'batch' && !header.rowUse && !isFinished(header.status)) {
    throw new InputError(
      `An earlier release began this batch, so the rows under way cannot be held to a new or lower cap. Run "autoreason stop ${header.id}" first; nothing is lost.`,
    );
  }
  // A price may have been added to the config since the job began.
  const unpriced = namedModels(settings).filter((model) => !Object.hasOwn(settings.prices, model));
  const resumption = budget.maxCost === undefined ? {} : { prices: await pricesFor(setup, store, header, unpriced) };
  if (budget.maxCost !== undefined && settings.maxCost === undefined)
    assertCostIsKnown(await new Spend(session).of(header), Object.keys(resumption.prices ?? {}).length > 0);
  await checkCaps(setup, store, header, extendedSpec(resumedSpec(settings, resumption), extension, 0));
  return { extension, guidance, resumption, isLower };
}

/** Refuses a first cap on cost if any call had no price, since such a call was reserved as free. */
function assertCostIsKnown({ id, status, usage }: Header, gainsPrices: boolean): void {
  if (usage.cost === null || (gainsPrices && usage.lost))
    throw new InputError(`What ${id} has cost so far is unknown, so --max-cost cannot be held. Use --max-calls.`);
  if (gainsPrices && status !== 'parked' && !isFinished(status))
    throw new InputError(
      `${id} has calls under way that have no price, so --max-cost cannot be held. Use --max-calls.`,
    );
}

async function pricesFor(
  setup: Setup,
  store: RunStore,
  { id }: Header,
  models: string[],
): Promise<Resumption['prices']> {
  const { prices, providers = {} } = await configOfJob(setup, store, id);
  return lookUpPrices(models, prices, resolveProviders(providers, setup.env));
}

/** Refuses a cost cap that lacks a price, and warns of a model that can make a cap unsure. */
async function checkCaps(setup: Setup, store: RunStore, { id }: Header, spec: BatchSpec): Promise<void> {
  if (spec.maxCost === undefined && spec.maxTotalTokens === undefined) return;
  const { providers = {} } = await configOfJob(setup, store, id);
  for (const { message } of capWarnings(namedModels(spec), spec, resolveProviders(providers, setup.env)))
    setup.log(`warning: ${message}`);
  if (spec.maxCost !== undefined)
    assertPriced({ task: '', ...spec }, (await registryOfJob(setup, store, id)).named(spec.strategy));
}
