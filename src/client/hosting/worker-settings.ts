import { join, resolve } from 'node:path';
import type { Command } from '../../config/commands.js';
import { type Config, loadConfig } from '../../config/config.js';
import { type Providers, resolveProviders } from '../../config/providers.js';
import { jobIdOf } from '../../core/job/ids.js';
import { readJsonFile, writeJsonFile } from '../../files/json-file.js';
import type { RunStore } from '../../store/store.js';
import type { ClientOptions, Setup } from '../setup.js';

/** How a job's own worker is set up. It is saved for `resume`, and holds no key. */
export interface WorkerSettings
  extends Pick<ClientOptions, 'config' | 'limits' | 'unsafeNoSandbox' | 'workflowsPath' | 'project'> {
  commands?: Record<string, Command>;
}

function settingsFile(store: RunStore, id: string): string {
  return join(store.folderOf(jobIdOf(id)), 'worker.json');
}

/** The settings that were saved with the job. This client's options override them. */
export async function workerSettings(
  setup: Setup,
  store: RunStore,
  id: string,
  given: WorkerSettings = {},
): Promise<WorkerSettings> {
  const saved = readJsonFile<WorkerSettings>(settingsFile(store, id)) ?? {};
  const { config, limits, unsafeNoSandbox, workflowsPath } = setup.options;
  return {
    ...saved,
    ...given,
    config: (typeof config === 'string' ? resolve(config) : config) ?? saved.config ?? (await setup.config()).path,
    limits: { ...saved.limits, ...limits },
    commands: { ...saved.commands, ...given.commands },
    unsafeNoSandbox: unsafeNoSandbox ?? saved.unsafeNoSandbox,
    workflowsPath: workflowsPath ?? saved.workflowsPath,
  };
}

export async function saveWorkerSettings(
  setup: Setup,
  store: RunStore,
  id: string,
  given: WorkerSettings = {},
): Promise<void> {
  await writeJsonFile(settingsFile(store, id), await workerSettings(setup, store, id, given));
}

export async function configOfJob(setup: Setup, store: RunStore, id: string): Promise<Config> {
  return loadConfig((await workerSettings(setup, store, id)).config, setup.env);
}

/** The providers of a job's worker, as far as this client knows them. */
export async function providersOfJob(setup: Setup, store: RunStore, id: string): Promise<Providers> {
  const { config, limits } = await workerSettings(setup, store, id);
  return resolveProviders(loadConfig(config, setup.env).providers ?? {}, setup.env, limits);
}
