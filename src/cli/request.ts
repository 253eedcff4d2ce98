import { resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { StartOptions } from '../client/start/options.js';
import { loadConfig } from '../config/config.js';
import { loadRegistry } from '../config/plugins.js';
import { presetOf } from '../config/presets.js';
import { MAX_TEXT_FILE_BYTES, readPrompts } from '../config/settings-file.js';
import { parseTask, readDocumentFile, readTaskFile, type TaskFile, type TaskOptions } from '../config/task-file.js';
import { InputError } from '../core/errors.js';
import { hash } from '../core/random.js';
import { mergeSettings, type RunRequest, type Settings, withoutUndefined } from '../core/settings/settings.js';
import { validate } from '../core/settings/validate.js';
import { count, document, text } from '../core/settings/values.js';
import { tooLarge } from '../files/bytes.js';
import type { TextOptions } from '../files/encoding.js';
import { assertWritable } from '../files/output/destination.js';
import { decodeText } from '../files/text.js';
import { DEFAULT_FOR_TESTS } from '../strategies/built-in.js';
import { takesTests } from '../strategies/choose.js';
import { BUILT_IN_REGISTRY, type Registry } from '../strategies/registry.js';
import { flagName } from './flag-catalogue.js';
import type { Flags } from './flags.js';
import { say } from './terminal.js';

export type TaskFlags = Flags<{
  task?: string;
  draft?: string;
  reference?: string;
  concurrency?: number;
  prompt?: string[];
  test?: string;
  encoding?: string;
}>;

export interface Asked<Request> {
  request: Request;
  options: StartOptions;
  /** The absolute path of the file that the draft came from. */
  draftPath?: string;
}

/** How a command reads its user's files: by --encoding, or by a guess with a warning on standard error. */
export function textOptionsIn({ encoding }: TaskFlags): TextOptions {
  return { encoding, warn: say };
}

/** With the plug-ins of the command's config. */
export function registryFor({ config }: TaskFlags): Promise<Registry> {
  return loadRegistry(loadConfig(config));
}

/** The settings among a command's flags. An error names the flag. */
export function settingsIn(flags: TaskFlags, registry: Registry = BUILT_IN_REGISTRY): Settings {
  const settings: Record<string, unknown> = {};
  for (const [key, schema] of Object.entries(registry.schemas.settings.shape)) {
    if (flags[key] !== undefined) settings[key] = validate(schema, flags[key], flagName(key));
  }
  if (flags.maxHops !== undefined) settings.maxPasses = validate(count(1, 1000), flags.maxHops, '--max-hops');
  const paths = flags.prompt?.map((pair) => {
    const [, name, path] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
    if (!name || !path)
      throw new InputError(`--prompt ${pair} names no prompt. Write it as NAME=FILE, such as critic=mine.txt.`);
    return [name, path];
  });
  const prompts = readPrompts(paths && Object.fromEntries(paths), process.cwd(), textOptionsIn(flags));
  return withoutUndefined({ ...settings, prompts });
}

/** Lays the flags over a task file. The task may be missing. */
export function layered(file: TaskFile | undefined, flags: TaskFlags, registry?: Registry): Asked<Partial<RunRequest>> {
  const documents = {
    draft: flags.draft === undefined ? undefined : documentAt(flags.draft, document, flags),
    reference: flags.reference === undefined ? undefined : documentAt(flags.reference, text, flags),
  };
  const request = mergeSettings<Partial<RunRequest>>(file?.request ?? {}, {
    ...settingsIn(flags, registry),
    ...documents,
  });
  const { id, detach, taskQueue, ownWorker, concurrency } = flags;
  return {
    request,
    options: { id, detach, taskQueue, ownWorker, concurrency, worker: { commands: { ...file?.commands } } },
  };
}

/** The one task of a command: from a file, standard input or --task. It checks --out against the inputs. */
export async function readRequest(path: string | undefined, flags: TaskFlags): Promise<Asked<RunRequest>> {
  const config = loadConfig(flags.config);
  const registry = await loadRegistry(config);
  const reading = { ...textOptionsIn(flags), registry };
  const file = path === undefined ? undefined : path === '-' ? await taskOnStdin(reading) : readTaskFile(path, reading);
  if (file?.request.task && flags.task !== undefined)
    throw new InputError(`Both ${path} and --task give a task. Use one of them.`);
  const presetIn = (settings: Settings): Partial<RunRequest> => presetOf(settings, config.settings).request;
  // A script's standard input may never close, so it is read only if nothing else gives a task.
  const hasTask = file || flags.task !== undefined || presetIn(settingsIn(flags, registry)).task;
  const piped = hasTask || process.stdin.isTTY ? undefined : await taskOnStdin(reading);
  const asked = layered(file ?? piped, flags, registry);
  const preset = presetIn(asked.request);
  const { request, options } = withTest(asked, flags.test, preset.strategy, registry);
  const task = flags.task?.trim() ?? request.task ?? preset.task;
  if (!task) throw new InputError('The task is empty. Give it as a file, on standard input, or with --task TEXT.');
  const draftPath = flags.draft === undefined ? (file ?? piped)?.draftPath : resolve(flags.draft);
  const referencePath = flags.reference ?? (file ?? piped)?.referencePath;
  // --out may be the task file's own draft: release 1.0 refines that in place.
  if (flags.out !== undefined) assertWritable(flags.out, 'file', [path, flags.draft, referencePath, flags.config]);
  return { request: { ...request, task: validate(text, task, 'The task') }, options, draftPath };
}

/** Only the job's own worker gets the --test command. The request names its hash, so a change under one id is noticed. */
function withTest(
  asked: Asked<Partial<RunRequest>>,
  run: string | undefined,
  presetStrategy: string | undefined,
  registry: Registry,
): Asked<Partial<RunRequest>> {
  if (run === undefined) return asked;
  const { request, options } = asked;
  const strategy = request.strategy ?? presetStrategy;
  if (!takesTests(registry, strategy)) {
    throw new InputError(`${strategy} runs no tests. Use --strategy code, or declare a check under "commands".`);
  }
  const command = `test-${hash(validate(text, run, '--test'))}`;
  const commands = { ...options.worker?.commands, [command]: { run, folder: process.cwd() } };
  return {
    request: { strategy: DEFAULT_FOR_TESTS, ...request, tests: { ...request.tests, command } },
    options: { ...options, worker: { ...options.worker, commands } },
  };
}

function documentAt(path: string, schema: typeof text, flags: TaskFlags): string {
  return validate(schema, readDocumentFile(path, textOptionsIn(flags)), path);
}

async function taskOnStdin(options: TaskOptions): Promise<TaskFile> {
  async function* bounded(): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of process.stdin) {
      bytes += chunk.length;
      if (bytes > MAX_TEXT_FILE_BYTES) throw tooLarge('Standard input', MAX_TEXT_FILE_BYTES);
      yield chunk;
    }
  }
  const content = decodeText(await buffer(bounded()), 'Standard input', options);
  return parseTask(content, 'standard input', process.cwd(), options);
}
