import { CompleteAsyncError, Context } from '@temporalio/activity';
import type { Command } from '../config/commands.js';
import { type Config, type ConfigFile, loadConfig } from '../config/config.js';
import { type Limits, locateModel, type Provider, resolveProviders } from '../config/providers.js';
import { SIZING } from '../core/budget/sizing.js';
import { InputError, SetupError } from '../core/errors.js';
import type { RunActivities } from '../core/job/activities.js';
import type { Route } from '../core/job/calls.js';
import { isFinished } from '../core/job/record.js';
import { parseDuration } from '../core/text/duration.js';
import type { Environment } from '../files/folders.js';
import { RunStore } from '../store/store.js';
import { type Registry, registryOf } from '../strategies/registry.js';
import type { Strategy } from '../strategies/strategy.js';
import { type CheckFunction, checkDraft } from '../tools/checks/check-draft.js';
import { testProgram } from '../tools/programs/test-program.js';
import { act } from '../tools/project/act.js';
import { Project, type ProjectSettings } from '../tools/project/project.js';
import { type VerifierOptions, verifiersOf } from '../tools/verifiers/registry.js';
import { batchTierActivities } from './batch-tier/index.js';
import { callModel } from './call-model.js';
import { CallRecorder } from './call-recorder.js';
import { checkersOf } from './checkers.js';
import { runTool } from './heartbeat.js';
import { EndWatcher } from './job-ends.js';
import { assertKnownCall, assertKnownChecks, assertKnownTests } from './known-input.js';
import { Notifier } from './notifier.js';
import { dropPages, readPage } from './pages.js';
import { prepareRun } from './prepare-run.js';
import { rowActivities } from './rows.js';
import { SharedEndpoints } from './shared-endpoints.js';
import { SpanExport } from './traces/span-export.js';
import { Traces } from './traces/traces.js';

export interface ActivityOptions {
  /** A config file's path, or its content. Default: AUTOREASON_CONFIG, or ./autoreason.yaml if it exists. */
  config?: string | ConfigFile;
  /** Where keys and addresses are read. Default: this process's environment. */
  env?: Environment;
  /** The folder of the run store. Without it nothing is written, and history is the only record. */
  home?: string;
  /** Rate limits for every provider, over those in the config. */
  limits?: Limits;
  /** Functions that `checks.functions` may name. */
  checks?: Record<string, CheckFunction>;
  /** Functions that `verifier` may name, beside the config's verifiers. */
  verifiers?: VerifierOptions['functions'];
  /** Strategies of your own, beside the config's. The workflows that the worker runs must have them too. */
  strategies?: readonly Strategy[];
  /** @internal Only a job's own worker has one. */
  project?: ProjectSettings;
  /** Run code that a model wrote with no sandbox. That code can then do all that this process can. */
  unsafeNoSandbox?: boolean;
  /** Hears of downloads and installs. Silent by default. */
  log?: (line: string) => void;
}

/** What only our own worker sets. */
export interface Serving {
  registry: Registry;
  /** Commands from the command line or a task file, beside the config's. */
  commands?: Record<string, Command>;
  /** The rate-limited activity queue of each provider that has one. */
  providerQueues?: Record<string, string>;
  /** Holds where the config sets no `probeAfter`. */
  probeAfter?: string;
  endpoints?: SharedEndpoints;
  /** Whoever gives it closes it. */
  spans?: SpanExport;
  /** Once it aborts, no further call is sent. */
  draining?: AbortSignal;
  /** `close` will be called, so a job's end can be kept from the store until Temporal has confirmed it. */
  isClosedAtShutdown?: boolean;
}

/** The activities of runs and batches, to register on a worker of your own. */
export function createActivities(options: ActivityOptions = {}): RunActivities {
  const config = loadConfig(options.config, options.env, options.log);
  // A client may share the config, and need these. So they are named, and not refused.
  const warn = options.log ?? ((line: string): void => process.emitWarning(line));
  if (config.plugins?.length && !options.strategies)
    warn(
      'createActivities loads no "plugins". Import them, and give them as "strategies" here and to createRunWorkflow.',
    );
  if (config.codec)
    warn('createActivities cannot apply "codec". Give that codec to your worker as its "dataConverter".');
  return openActivities(config, options, { registry: registryOf(options.strategies) }).activities;
}

export function openActivities(
  config: Config,
  options: ActivityOptions,
  serving: Serving,
): { activities: RunActivities; close(): Promise<void> } {
  const { env = process.env, home, log } = options;
  const { providerQueues = {}, registry, draining = new AbortController().signal } = serving;
  const probeAfterMs = parseDuration(config.probeAfter ?? serving.probeAfter ?? '') ?? undefined;
  const providers = resolveProviders(config.providers ?? {}, env, options.limits);
  const { endpoints, leave } = (serving.endpoints ?? new SharedEndpoints()).join(providers, { env, log });
  const notifier = new Notifier(config, { env, home, log });
  const store = home === undefined ? undefined : new RunStore(home);
  const traces = new Traces(env, providers, serving.spans ?? new SpanExport(env, log));
  const recorder = store && new CallRecorder(store);
  const ends = store && serving.isClosedAtShutdown ? new EndWatcher(store) : undefined;
  const checkers = checkersOf(config, { ...options, env, commands: serving.commands }, endpoints.redact.reply);
  const verifiers = verifiersOf(config, options);
  const sandbox = { env: checkers.env, unsafe: options.unsafeNoSandbox };

  const tools = registry
    .tools()
    .map((tool) => [tool.name, (...args: never) => runTool(async () => tool.run?.(...args))]);

  const activities: RunActivities = {
    prepareRun: (request, id) => prepareRun(request, id, { config, registry, env }),
    async describeWorker(models) {
      const routes = models.map((model) => {
        const { provider } = locateModel(model, providers);
        return [model, routeTo(provider, providerQueues[provider.name])];
      });
      return { routes: Object.fromEntries(routes), sizing: SIZING, probeAfterMs, ...(!store && { lacksStore: true }) };
    },
    async callModel(request, cache) {
      assertKnownCall(request);
      // Its run tells the collector of it, and `deliverAnswers` completes it.
      if (request.serviceTier === 'batch') throw new CompleteAsyncError();
      return callModel(request, cache, { endpoints, draining, recorder, traces });
    },
    async checkDraft(request) {
      assertKnownChecks(request);
      return runTool(({ cancellationSignal }) => checkDraft(request, { ...checkers, signal: cancellationSignal }));
    },
    describeVerifier: (name) => runTool(() => verifiers.prepare(name).then(() => verifiers.describe(name))),
    verify: (name, input) =>
      runTool(async ({ cancellationSignal }) => {
        const verification = await verifiers.run(name, input, cancellationSignal);
        return { ...verification, evidence: endpoints.redact.reply(verification.evidence) };
      }),
    judgeAnswer: (...given) => runTool(async () => (await import('../tools/answers/support.js')).supportOf(...given)),
    matchAnswer: (...given) =>
      runTool(async () => {
        const verdict = (await import('../tools/answers/match.js')).matchResult(...given);
        return verdict === 'unknown' ? null : verdict === 'same';
      }),
    async testProgram(tests) {
      assertKnownTests(tests);
      return runTool(async ({ cancellationSignal: signal }) => {
        const faults = await testProgram(tests, checkers.commands, { ...sandbox, signal });
        return faults.map((fault) => fault && endpoints.redact.reply(fault));
      });
    },
    testProgramStrictly: (tests) => activities.testProgram(tests),
    actOnProject: (action, patch) =>
      runTool(async ({ cancellationSignal: signal }) => {
        if (!options.project)
          throw new SetupError('This worker holds no project. Start the run with "autoreason debug".');
        const outcome = await act(new Project(options.project), action, patch, { ...sandbox, signal });
        return { ...outcome, evidence: endpoints.redact.reply(outcome.evidence) };
      }),
    async saveCheckpoint(checkpoint, spec, progress, abridged, isNews) {
      const { id, status } = checkpoint.header;
      recorder?.flush(id);
      await store?.[ends ? 'saveUncommitted' : 'save'](
        progress ? { ...checkpoint, progress } : checkpoint,
        spec ?? undefined,
      );
      if (isFinished(status)) void ends?.watch(Context.current().client, id);
      if (isNews) await notifier.post(checkpoint);
      traces.checkpointSaved(checkpoint.header);
      return abridged ?? checkpoint;
    },
    sendNotice: (target, notice) => notifier.send(target, notice),
    recordValue: async (value) => value,
    readPage,
    dropPages,
    ...batchTierActivities({ endpoints, draining, recorder, traces, log }),
    ...rowActivities,
  };
  const taken = tools.find(([name]) => Object.hasOwn(activities, name as string));
  if (taken) throw new InputError(`A strategy defines the tool "${taken[0]}", but that name is taken. Rename it.`);
  const close = async (): Promise<void> => {
    await Promise.all([ends?.close(), traces.untilWritten(), leave()]);
  };
  return { activities: { ...Object.fromEntries(tools), ...activities }, close };
}

function routeTo(provider: Provider, taskQueue: string | undefined): Route {
  const { constrained, batch, parkAfterMs, requestsPerMinute, maxConcurrent } = provider;
  const batchRoute = batch && { waitMs: batch.waitMs, pollMs: batch.pollMs, parkAfterMs };
  return { constrained, taskQueue, batch: batchRoute, requestsPerMinute, maxConcurrent };
}
