import { resolveCommands } from '../config/commands.js';
import { lookUpPrices } from '../config/prices.js';
import { locateModel, missingKeyMessage, resolveProviders } from '../config/providers.js';
import { advise } from '../core/advice/advisor.js';
import { scopeWarnings } from '../core/advice/scope-warnings.js';
import { InputError, SetupError } from '../core/errors.js';
import { SHARED_QUEUE } from '../core/job/contract.js';
import type { Warning } from '../core/job/warnings.js';
import { modelsOf, namedModels } from '../core/settings/models.js';
import {
  mergeSettings,
  type RunRequest,
  type RunSpec,
  requestSchema,
  withoutUndefined,
} from '../core/settings/settings.js';
import { validate } from '../core/settings/validate.js';
import { usesCluster } from '../files/folders.js';
import { BUILT_IN_STRATEGIES } from '../strategies/built-in.js';
import { modelsInPlay, resolveSpec, strategyNamed } from '../strategies/spec.js';
import { assertDetachable, type WorkerSettings } from './hosting.js';
import type { Attachment } from './job.js';
import { preparePrograms } from './prepare-programs.js';
import { ownQueue, type Session } from './session.js';

export interface StartOptions extends Attachment {
  /** The same request under the same id continues that job. */
  id?: string;
  /** A queue that `autoreason worker` serves. Default: "autoreason" on a cluster; locally, the job has its own worker. */
  taskQueue?: string;
  /** On a cluster, serve the job from this client, with its keys. */
  ownWorker?: boolean;
  /** @internal */
  worker?: WorkerSettings;
}

export interface Prepared {
  /** The request over the config's defaults. */
  request: RunRequest;
  spec: RunSpec;
  warnings: Warning[];
}

/** Checks a request, and resolves all that the workflow must not: defaults, `auto` and prices. It starts nothing. */
export async function prepare(session: Session, given: RunRequest): Promise<Prepared> {
  const config = await session.config();
  const request = mergeSettings(config.settings, validate(requestSchema, withoutUndefined(given), 'The request'));
  const unbounded = scopeWarnings(request);
  const warnings: Warning[] = [];
  let { strategy = request.tests && 'code' } = request;
  if (strategy === 'auto') {
    const { tier, kind, rubric, maxCalls } = request;
    const model = modelsOf(request, 'author')[0];
    const advice = advise({
      tier,
      kind,
      model,
      tiers: config.tiers,
      constrained: unbounded.length === 0,
      rubric: rubric !== undefined,
      maxCalls,
      verifiable: request.verifiable ?? request.tests !== undefined,
    });
    strategy = advice.strategy;
    warnings.push({ code: 'advice', message: `Chose ${advice.strategy}. ${advice.reason}` });
  }
  const prices = await lookUpPrices(
    namedModels(request),
    config.prices,
    resolveProviders(config.providers ?? {}, session.env),
  );
  const spec = resolveSpec(withoutUndefined({ ...request, strategy }), {
    strategies: session.options.strategies,
    priceOf: (model) => new Map(Object.entries(prices)).get(model),
  });
  strategyNamed(spec.strategy, session.options.strategies).assertRunnable?.(spec);
  if (spec.checks.jsonSchema) (await import('../core/checks/json-schema.js')).assertValidSchema(spec.checks.jsonSchema);
  if (strategyNamed(spec.strategy, session.options.strategies).needsScope) warnings.push(...unbounded);
  if (spec.tests && ignoresTests(spec.strategy)) {
    warnings.push({
      code: 'tests-unused',
      message: `${spec.strategy} runs no tests, so its result may fail them. Use --strategy code, or make the command a check.`,
    });
  }
  if (namedModels(spec).includes('local')) {
    warnings.push({
      code: 'small-model',
      message:
        'The local model is so small that it shows the machinery, not the quality. For real work give --model NAME, with OPENAI_API_KEY or as PROVIDER:NAME.',
    });
  }
  return { request, spec, warnings };
}

/** A strategy of the user's own may run them. */
function ignoresTests(strategy: string): boolean {
  return !['code', 'debug'].includes(strategy) && BUILT_IN_STRATEGIES.some(({ name }) => name === strategy);
}

export function queueFor(
  { env }: Session,
  id: string,
  { taskQueue = env.AUTOREASON_TASK_QUEUE, ownWorker }: StartOptions,
): string {
  if (ownWorker) return ownQueue(id);
  return taskQueue || (usesCluster(env) ? SHARED_QUEUE : ownQueue(id));
}

/** Nothing has been started or spent, which is what InputError tells a caller. */
export function refuse(error: unknown): never {
  throw error instanceof SetupError ? new InputError(error.message) : error;
}

/** Refuses a new job that its own worker could not serve. Of a shared queue's workers nothing is known here. */
export async function assertServable(
  session: Session,
  spec: RunSpec,
  isOwnQueue: boolean,
  options: StartOptions,
): Promise<void> {
  const config = await session.config();
  if (spec.strategy === 'debug' && !options.worker?.project) {
    throw new InputError('The debug strategy needs a project. Use "autoreason debug --path DIR --test COMMAND".');
  }
  if (!isOwnQueue) {
    const [unsent] = Object.keys(options.worker?.commands ?? {});
    if (unsent)
      throw new InputError(
        `The command "${unsent}" cannot be sent to a shared worker. Declare it in that worker's config, and only name it here.`,
      );
    return;
  }
  if (options.detach) assertDetachable(session);
  const providers = resolveProviders(config.providers ?? {}, session.env);
  const strategy = strategyNamed(spec.strategy, session.options.strategies);
  for (const model of modelsInPlay(spec, strategy)) {
    const { provider } = locateModel(model, providers);
    if (provider.missingVariable) throw new InputError(missingKeyMessage(provider));
  }
  const commands = { ...resolveCommands(config.commands, config.folder), ...options.worker?.commands };
  const named = [...(spec.checks.commands ?? []), ...(spec.tests?.command ? [spec.tests.command] : [])];
  const command = named.find((name) => !Object.hasOwn(commands, name));
  if (command)
    throw new InputError(
      `No command is named "${command}". Declare it under "commands", in the task file or the config.`,
    );
  const check = spec.checks.functions?.find((name) => !Object.hasOwn(session.options.checks ?? {}, name));
  if (check) throw new InputError(`No check function is named "${check}". Give it in the client's "checks" option.`);
  const checksInSandbox = Boolean(spec.checks.commands?.some((name) => commands[name]?.sandbox));
  await preparePrograms(session, spec, checksInSandbox).catch(refuse);
}
