import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { InputError } from '../../core/errors.js';
import { checkedId, slug } from '../../core/job/ids.js';
import type { RunRequest } from '../../core/settings/settings.js';
import { validate } from '../../core/settings/validate.js';
import { duration } from '../../core/settings/values.js';
import { parseDuration } from '../../core/text/duration.js';
import { isWithin } from '../../files/paths.js';
import { applyToFolder } from '../../tools/project/apply.js';
import type { Edits } from '../../tools/project/patch.js';
import { Project, type ProjectSettings } from '../../tools/project/project.js';
import type { Protection } from '../../tools/project/protection.js';
import { copyFiles, dependenciesOf, listFiles } from '../../tools/project/snapshot.js';
import type { RunHandle } from '../handles/run-handle.js';
import { ownQueue } from '../hosting/own-queue.js';
import { workerSettings } from '../hosting/worker-settings.js';
import type { Session } from '../session.js';
import type { Setup } from '../setup.js';
import { queueFor, type StartOptions } from './options.js';
import { refuse } from './servable.js';
import { startRun } from './start-run.js';

export interface DebugTarget extends Protection {
  path: string;
  /** For one run of the tests. Default: 2m. */
  testTimeout?: string;
  ignoreSandboxErrors?: boolean;
}

export function debugRequest({ test }: DebugTarget, request: Partial<RunRequest>): RunRequest {
  const task = [`Make this project's tests pass. They are run with: ${test}`, request.task]
    .filter(Boolean)
    .join('\n\n');
  return { ...request, task, strategy: 'debug' };
}

/** Takes a snapshot into the job's folder and starts on it. Under a known id, it continues with that job's snapshot. */
export async function startDebugging(
  session: Session,
  target: DebugTarget,
  request: RunRequest,
  options: StartOptions,
): Promise<RunHandle> {
  const { setup, store, jobs, foreground } = session;
  const { id, given } = checkTarget(session, target, options);
  const { path } = given;
  const start = (project: ProjectSettings): Promise<RunHandle> =>
    startRun(session, request, { ...options, id, worker: { project } });

  if (options.id !== undefined && (await jobs.find(id))) {
    const { project } = await workerSettings(setup, store, id);
    return start({ ...sameProject(id, project, path), ...given });
  }
  const folder = store.folderOf(id);
  const snapshot = join(folder, 'snapshot');
  try {
    return await start({ ...given, snapshot, dependencies: await takeSnapshot(setup, path, snapshot).catch(refuse) });
  } catch (error) {
    if (foreground.latestJob !== id && !store.header(id)) await rm(folder, { recursive: true, force: true });
    throw error;
  }
}

/** Refuses the target as `startDebugging` would, with no snapshot taken. Gives the options for the forecast. */
export async function dryRunOptions(
  session: Session,
  target: DebugTarget,
  options: StartOptions,
): Promise<StartOptions> {
  const { setup, store } = session;
  const { id, given } = checkTarget(session, target, options);
  if (store.header(id)) sameProject(id, (await workerSettings(setup, store, id)).project, given.path);
  else await projectFiles(setup, given.path).catch(refuse);
  return { ...options, id, worker: { project: { ...given, snapshot: given.path, dependencies: [] } } };
}

function checkTarget(
  session: Session,
  target: DebugTarget,
  options: StartOptions,
): { id: string; given: Omit<ProjectSettings, 'snapshot' | 'dependencies'> } {
  const { test, protect, allow, ignoreSandboxErrors, testTimeout = '2m' } = target;
  if (!existsSync(target.path) || !statSync(target.path).isDirectory()) {
    throw new InputError(`${target.path} is not a folder. Give the project's folder with --path.`);
  }
  if (!test.trim()) throw new InputError('The test command is empty. Give one with --test, such as "npm test".');
  const path = realpathSync(target.path);
  const seconds = (parseDuration(validate(duration, testTimeout, '--test-timeout')) ?? 0) / 1000;
  const id = checkedId(options.id ?? `debug-${slug(basename(path))}-${randomBytes(3).toString('hex')}`);
  if (queueFor(session, id, options) !== ownQueue(id)) {
    throw new InputError(
      'debug runs on the machine that holds the folder, so it cannot use a shared queue. Add --own-worker.',
    );
  }
  return { id, given: { path, test, protect, allow, seconds, ignoreSandboxErrors } };
}

function sameProject(id: string, project: ProjectSettings | undefined, path: string): ProjectSettings {
  if (project?.path === path) return project;
  throw new InputError(`The id ${id} is taken by a job on another folder. Choose another --id.`);
}

/** Gives the project's dependencies, which are not copied. */
async function takeSnapshot(setup: Setup, path: string, snapshot: string): Promise<string[]> {
  await rm(snapshot, { recursive: true, force: true });
  await mkdir(snapshot, { recursive: true });
  const names = await projectFiles(setup, path);
  await copyFiles(path, names, snapshot);
  return dependenciesOf(path, names);
}

async function projectFiles({ env, home }: Setup, path: string): Promise<string[]> {
  const records = existsSync(home) ? realpathSync(home) : home;
  const isRecord = (name: string): boolean => !isWithin(records, path) && isWithin(records, join(path, name));
  const names = (await listFiles(path, env)).filter((name) => !isRecord(name));
  if (names.length === 0) throw new InputError(`${path} holds no file that git would not ignore. Check --path.`);
  return names;
}

/** The project of a run of `debug`. */
export async function projectOf(
  { setup, store }: Pick<Session, 'setup' | 'store'>,
  id: string,
): Promise<ProjectSettings> {
  const { project } = await workerSettings(setup, store, id);
  if (project) return project;
  throw new InputError(
    `${id} was not started by debug on this machine, so it has no folder to patch. Leave out --apply.`,
  );
}

export async function applyPatchOf(
  session: Pick<Session, 'setup' | 'store'>,
  id: string,
  patch: string,
): Promise<Edits> {
  return applyToFolder(new Project(await projectOf(session, id)), patch);
}
