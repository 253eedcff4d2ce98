import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import type { ActivityOptions } from '../activities/create-activities.js';
import type { ConfigFile } from '../config/config.js';
import { type ScriptedModel, type ScriptedModelOptions, startScriptedModel } from './scripted-model.js';

const MODEL = 'simulated';
const TASK_QUEUE = 'test';

export interface TestWorkerOptions
  extends ScriptedModelOptions,
    Pick<ActivityOptions, 'checks' | 'verifiers' | 'strategies'> {
  /** The module that exports your workflows, and `autoreasonRun`. */
  workflowsPath: string;
  /** Your own activities. */
  activities?: object;
  /** Laid over the default: the model `simulated`, at $1 for a million tokens. */
  config?: ConfigFile;
}

export interface TestWorker {
  /** Temporal's own client, to start, signal and query workflows on `taskQueue`. */
  client: Client;
  taskQueue: string;
  model: ScriptedModel;
  /** Runs a workflow to its end, and gives its result. */
  execute<Args extends unknown[], Result>(
    workflow: string | ((...args: Args) => Promise<Result>),
    ...args: Args
  ): Promise<Result>;
  /** Stops everything, and deletes what was stored. */
  close(): Promise<void>;
}

/** A real Temporal server in a temporary folder, a worker with your workflows, and a scripted model. It reads no key. */
export async function startTestWorker(options: TestWorkerOptions): Promise<TestWorker> {
  const [{ loadConfig }, { stopServer }, { connectToEmbedded }, { installRuntime }, { serve }] = await Promise.all([
    import('../config/config.js'),
    import('../local/server/ensure.js'),
    import('../temporal/embedded.js'),
    import('../worker/runtime.js'),
    import('../worker/serve.js'),
  ]);
  const closers: (() => Promise<unknown>)[] = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };
  try {
    const home = await mkdtemp(join(tmpdir(), 'autoreason-test-'));
    closers.push(() => stopServer(home).then(() => rm(home, { recursive: true, force: true, maxRetries: 5 })));
    const model = await startScriptedModel(options);
    closers.push(() => model.close());
    const env = { ...machineVariables(), AUTOREASON_HOME: home, OPENAI_BASE_URL: model.baseUrl };
    const prices = { [MODEL]: { input: 1, output: 1 }, ...options.config?.prices };
    const config = loadConfig({ model: MODEL, ...options.config, prices }, env);
    const cluster = await connectToEmbedded(env, { config, log: () => {} });
    closers.push(() => cluster.close());
    installRuntime(env);
    const { workflowsPath, activities, checks, verifiers, strategies } = options;
    const worker = await serve(cluster, {
      ...{ workflowsPath, activities, checks, verifiers, strategies },
      ...{ config, env, taskQueue: TASK_QUEUE, shared: true, drainMs: 0 },
    });
    closers.push(() => worker.stop());
    const { client } = cluster;
    const execute: TestWorker['execute'] = (workflow, ...args) =>
      client.workflow.execute(typeof workflow === 'string' ? workflow : workflow.name, {
        ...{ workflowId: randomUUID(), taskQueue: TASK_QUEUE, args },
      });
    return { client, taskQueue: TASK_QUEUE, model, execute, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** What it takes to find and run programs, and nothing that could reach a provider or a cluster. */
function machineVariables(): NodeJS.ProcessEnv {
  const isNeeded = (name: string): boolean =>
    /^(PATH|HOME|SystemRoot|XDG_\w+|AUTOREASON_(CACHE|LOG|\w+_BIN)|(https?|no)_proxy)$/i.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isNeeded(name)));
}
