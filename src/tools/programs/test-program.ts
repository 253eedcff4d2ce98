import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import type { Command } from '../../config/commands.js';
import { capEvidence } from '../../core/checks/verification.js';
import { SetupError } from '../../core/errors.js';
import type { ProgramTests } from '../../core/job/activities.js';
import { CASE_RUNNERS, type TestCase } from '../../core/settings/tests.js';
import { parseDuration } from '../../core/text/duration.js';
import { quoted } from '../../core/text/quoting.js';
import { runSandboxed } from '../../sandbox/run.js';
import { isInside } from '../../sandbox/runtime.js';
import { copyFiles, listFiles } from '../project/snapshot.js';
import { BUILT_IN_VERIFIERS, verdictOf } from '../verifiers/command.js';
import { assertStarted, needsOf, type SandboxOptions, wordsOf } from './shell.js';

const EXTENSIONS = new Map(
  Object.entries({ python: 'py', javascript: 'js', typescript: 'ts', ruby: 'rb', rust: 'rs', 'c++': 'cpp' }),
);
/** Of each stream in a report. With 200 cases, all the reports must still fit one payload. */
const SHOWN_CHARS = 600;

/** Gives why each test fails, or null where it passes: the cases in order, and then the command. */
export async function testProgram(
  tests: ProgramTests,
  commands: Record<string, Command>,
  options: SandboxOptions,
): Promise<(string | null)[]> {
  const faults: (string | null)[] = [];
  for (const each of tests.cases) faults.push(await caseFault(tests, each, options));
  if (tests.command === undefined) return faults;
  const command = Object.hasOwn(commands, tests.command) ? commands[tests.command] : undefined;
  if (!command) throw new SetupError(`No command is named "${tests.command}". Declare it in the worker's config.`);
  return [...faults, await commandFault(tests, command, options)];
}

async function caseFault(
  { text, language }: ProgramTests,
  test: TestCase,
  options: SandboxOptions,
): Promise<string | null> {
  const runner = BUILT_IN_VERIFIERS[CASE_RUNNERS.get(language) ?? ''];
  if (!runner?.file) throw new SetupError(`Cases cannot be run in ${language}. Use a test command.`);
  const { file } = runner;
  const [stdin, expected] = [`${test.stdin ?? ''}`, `${test.stdout}`];
  const command = runner.command.map((word) => word.replace('{file}', file));
  const result = await runSandboxed({ ...options, command, files: { [file]: text }, stdin });
  if (result.outcome === 'broken') assertStarted(language, result);
  const { status, evidence } = verdictOf({ ...result, stdout: '' });
  if (status === 'SUCCESS' && trimmed(result.stdout) === trimmed(expected)) return null;
  const streams = Object.entries({ stdin, expected, printed: result.stdout }).map(([name, stream]) =>
    quoted(name, stream.length > SHOWN_CHARS ? `${stream.slice(0, SHOWN_CHARS)}…` : stream.trimEnd()),
  );
  return [...streams, ...(status === 'SUCCESS' ? [] : [quoted('error', evidence.slice(-SHOWN_CHARS))])].join('\n');
}

/** A task file may lie in a folder that the command names, where a program could print it into a prompt. */
function holdsHiddenCases(path: string): boolean {
  const isText = /(^[^.]*|\.(md|markdown|ya?ml|txt|json))$/i.test(basename(path));
  if (!isText || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const content = readFileSync(path, 'utf8');
  return /\bhidden["']?\s*:/.test(content) && content.includes('stdout');
}

function trimmed(output: string): string {
  return output
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n');
}

/** The command runs beside the program and copies of the files and folders that it names. It sees no others. */
async function commandFault(
  { text, language }: ProgramTests,
  command: Command,
  options: SandboxOptions,
): Promise<string | null> {
  const { run, timeout = 10, file = `solution.${EXTENSIONS.get(language) ?? language}` } = command;
  const folder = await realpath(command.folder);
  const named = wordsOf(run)
    .filter((word) => !isAbsolute(word))
    .map((word) => resolve(folder, word))
    .filter((path) => isInside(path, folder) && existsSync(path));
  const workdir = await mkdtemp(join(tmpdir(), 'autoreason-tests-'));
  try {
    for (const path of named) {
      const name = relative(folder, path);
      const inside = statSync(path).isDirectory() ? await listFiles(path, options.env) : [''];
      await copyFiles(
        folder,
        inside.map((each) => join(name, each)).filter((each) => each !== file && !holdsHiddenCases(join(folder, each))),
        workdir,
      );
    }
    const result = await runSandboxed({
      ...options,
      ...needsOf(run),
      command: ['sh', '-c', run.replaceAll('{file}', file)],
      workdir,
      files: { [file]: `${text}\n` },
      stdin: text,
      variables: { AUTOREASON_DRAFT: file, PYTHONPATH: '.' },
      limits: { seconds: (parseDuration(timeout) ?? 0) / 1000 },
    });
    assertStarted(run, result);
    const { status, evidence } = verdictOf(result);
    return status === 'SUCCESS' ? null : `The tests fail on the program, saved as ${file}:\n${capEvidence(evidence)}`;
  } finally {
    await rm(workdir, { recursive: true, force: true });
  }
}
