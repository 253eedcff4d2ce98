import { existsSync, readFileSync, statSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import type { Command } from '../../config/commands.js';
import { capEvidence } from '../../core/checks/verification.js';
import { SetupError } from '../../core/errors.js';
import type { ProgramTests } from '../../core/job/activities.js';
import { CASE_RUNNERS, type TestCase } from '../../core/settings/tests.js';
import { quoted } from '../../core/text/quoting.js';
import { isInside } from '../../sandbox/runtime.js';
import { withTemporaryFolder } from '../../sandbox/temporary-folder.js';
import { declared } from '../commands/declared.js';
import { assertStarted, verdictOf } from '../commands/result.js';
import { type CommandOptions, runCommand } from '../commands/run.js';
import { needsOf, wordsOf } from '../commands/shell.js';
import { copyFiles, listFiles } from '../project/snapshot.js';
import { BUILT_IN_VERIFIERS } from '../verifiers/command.js';

const EXTENSIONS = new Map(
  Object.entries({ python: 'py', javascript: 'js', typescript: 'ts', ruby: 'rb', rust: 'rs', 'c++': 'cpp' }),
);
/** The most characters shown of each stream of a failed case, so that 200 reports fit one Temporal payload. */
const SHOWN_CHARS = 600;

/** Gives why each test fails, or null where it passes: the cases in order, and then the command. */
export async function testProgram(
  tests: ProgramTests,
  commands: Record<string, Command>,
  options: CommandOptions,
): Promise<(string | null)[]> {
  const faults: (string | null)[] = [];
  for (const each of tests.cases) faults.push(await caseFault(tests, each, options));
  if (tests.command === undefined) return faults;
  return [...faults, await suiteFault(tests, declared(commands, 'command', tests.command), options)];
}

async function caseFault(
  { text, language }: ProgramTests,
  test: TestCase,
  options: CommandOptions,
): Promise<string | null> {
  const runner = BUILT_IN_VERIFIERS[CASE_RUNNERS.get(language) ?? ''];
  if (!runner?.file) throw new SetupError(`Cases cannot be run in ${language}. Use a test command.`);
  const { file } = runner;
  const [stdin, expected] = [`${test.stdin ?? ''}`, `${test.stdout}`];
  const command = runner.command.map((word) => word.replace('{file}', file));
  const result = await runCommand({ command, text, file, stdin }, options);
  if (result.outcome === 'broken') assertStarted('test', language, result);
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

/** Runs a test command in a folder that holds only the program and copies of what the command names. */
async function suiteFault(
  { text, language }: ProgramTests,
  { run, timeout, folder, file = `solution.${EXTENSIONS.get(language) ?? language}` }: Command,
  options: CommandOptions,
): Promise<string | null> {
  const result = await withTemporaryFolder('tests', async (workdir) => {
    const source = await realpath(folder);
    for (const path of pathsNamedBy(run, source)) {
      const inside = statSync(path).isDirectory() ? await listFiles(path, options.env) : [''];
      const names = inside.map((each) => join(relative(source, path), each));
      await copyFiles(
        source,
        names.filter((name) => name !== file && !holdsHiddenCases(join(source, name))),
        workdir,
      );
    }
    const job = { command: run.replaceAll('{file}', file), text: `${text}\n`, file, stdin: text, timeout, workdir };
    return runCommand({ ...job, ...needsOf(run), variables: { PYTHONPATH: '.' } }, options);
  });
  assertStarted('test', run, result);
  const { status, evidence } = verdictOf(result);
  return status === 'SUCCESS' ? null : `The tests fail on the program, saved as ${file}:\n${capEvidence(evidence)}`;
}

function pathsNamedBy(command: string, folder: string): string[] {
  return wordsOf(command)
    .filter((word) => !isAbsolute(word))
    .map((word) => resolve(folder, word))
    .filter((path) => isInside(path, folder) && existsSync(path));
}
