import { fork } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from '../config/commands.js';
import { type Config, loadConfig } from '../config/config.js';
import { locateModel, resolveProviders } from '../config/providers.js';
import { InputError, SetupError } from '../core/errors.js';
import { jobIdOf } from '../core/job/ids.js';
import { namedModels } from '../core/settings/models.js';
import { readJsonFile, writeJsonFile } from '../files/json-file.js';
import { acquireLock } from '../files/lock.js';
import { builtFile } from '../files/package-files.js';
import { type ClientOptions, ownQueue, type Session } from './session.js';

/** How a job's own worker is set up. It is saved for `resume`, and holds no key. */
export interface WorkerSettings
  extends Pick<ClientOptions, 'config' | 'limits' | 'unsafeNoSandbox' | 'workflowsPath' | 'project'> {
  commands?: Record<string, Command>;
}

/** Calls in flight get this long to end after Ctrl-C. */
const DRAIN_MS = 3000;

function settingsFile(session: Session, id: string): string {
  return join(session.store.folderOf(jobIdOf(id)), 'worker.json');
}

/** What was saved with the job, under whatever this client has been given. */
export async function workerSettings(
  session: Session,
  id: string,
  given: WorkerSettings = {},
): Promise<WorkerSettings> {
  const saved = readJsonFile<WorkerSettings>(settingsFile(session, id)) ?? {};
  const { config, limits, unsafeNoSandbox, workflowsPath } = session.options;
  return {
    ...saved,
    ...given,
    config: (typeof config === 'string' ? resolve(config) : config) ?? saved.config ?? (await session.config()).path,
    limits: { ...saved.limits, ...limits },
    commands: { ...saved.commands, ...given.commands },
    unsafeNoSandbox: unsafeNoSandbox ?? saved.unsafeNoSandbox,
    workflowsPath: workflowsPath ?? saved.workflowsPath,
  };
}

export async function saveWorkerSettings(session: Session, id: string, given: WorkerSettings = {}): Promise<void> {
  await writeJsonFile(settingsFile(session, id), await workerSettings(session, id, given));
}

export async function configOfJob(session: Session, id: string): Promise<Config> {
  return loadConfig((await workerSettings(session, id)).config, session.env);
}

/** The lowest limit on requests a minute among the providers of a job's models, as far as this client knows. */
export async function slowestRequestLimit(session: Session, id: string): Promise<number> {
  const { config, limits } = await workerSettings(session, id);
  const providers = resolveProviders(loadConfig(config, session.env).providers ?? {}, session.env, limits);
  const limitOf = (model: string): number =>
    locateModel(model, providers).provider.requestsPerMinute ?? Number.POSITIVE_INFINITY;
  return Math.min(...namedModels(session.store.spec(id)).map(limitOf));
}

/** Runs the job's own worker in this process, unless one is running already. */
export async function hostJob(session: Session, id: string, workflowsOnly = false): Promise<void> {
  const job = jobIdOf(id);
  const lock = await acquireLock(session.lockOf(job));
  if (!lock) return;
  const starting = (async () => {
    const [{ serve }, { installRuntime }, cluster, settings] = await Promise.all([
      import('../worker/serve.js'),
      import('../worker/runtime.js'),
      session.cluster(),
      workerSettings(session, job),
    ]);
    installRuntime(session.env);
    return serve(cluster, {
      ...session.options,
      ...settings,
      config: loadConfig(settings.config, session.env),
      env: session.env,
      home: session.home,
      taskQueue: ownQueue(job),
      shared: false,
      drainMs: DRAIN_MS,
      workflowsOnly,
    });
  })();
  const done = starting
    .then((worker) => worker.done)
    .finally(() => {
      session.hosts.delete(job);
      lock.release();
    });
  done.catch(() => {});
  session.hosts.set(job, { done, stop: () => starting.then((worker) => worker.stop()).then(() => done) });
  await starting;
}

export function assertDetachable({ options }: Session): void {
  if (!options.checks && !options.verifiers && !options.codec) return;
  throw new InputError(
    'Functions cannot follow a detached job into its own process. Keep it attached, or use a worker of your own.',
  );
}

/** Starts a process that serves the job until it ends or parks, and returns once that process is at work. */
export async function hostDetached(session: Session, id: string): Promise<void> {
  const job = jobIdOf(id);
  const logPath = join(session.store.folderOf(job), 'worker.log');
  const { config } = await workerSettings(session, job);
  const output = openSync(logPath, 'a');
  const child = fork(builtFile('client/detached.js'), [job], {
    env: {
      ...session.env,
      AUTOREASON_HOME: session.home,
      ...(typeof config === 'string' && { AUTOREASON_CONFIG: config }),
    },
    execArgv: [],
    detached: true,
    stdio: ['ignore', output, output, 'ipc'],
  });
  closeSync(output);
  const [word] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
  if (child.connected) child.disconnect();
  child.unref();
  if (word !== 'serving')
    throw new SetupError(`The worker of ${job} did not start. See ${logPath}, then run "autoreason resume ${job}".`);
}
