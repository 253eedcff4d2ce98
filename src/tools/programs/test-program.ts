import { randomUUID } from 'node:crypto';
import type { Command } from '../../config/commands.js';
import type { ProgramTests } from '../../core/job/activities.js';
import type { TestCase } from '../../core/settings/tests.js';
import { quoted, withoutMiddle } from '../../core/text/quoting.js';
import { declared } from '../commands/declared.js';
import { assertStarted, verdictOf } from '../commands/result.js';
import { type CommandOptions, runCommand } from '../commands/run.js';
import { EXITED_EARLY, languageNamed } from './languages.js';
import { isSameOutput } from './same-output.js';
import { commandFault } from './test-command.js';

/** The most characters shown of each stream of a failed case, so that 200 reports fit one Temporal payload. */
const SHOWN_CHARS = 600;
/** The same for test code, of which a task has at most two pieces. */
const SHOWN_CODE_CHARS = 3000;

/** Gives why each test fails, or null where it passes: the cases in order, and then the command. */
export async function testProgram(
  tests: ProgramTests,
  commands: Record<string, Command>,
  options: CommandOptions,
): Promise<(string | null)[]> {
  const faults: (string | null)[] = [];
  for (const each of tests.cases) {
    faults.push(await (typeof each === 'string' ? codeFault(tests, each, options) : caseFault(tests, each, options)));
  }
  if (tests.command === undefined) return faults;
  return [...faults, await commandFault(tests, declared(commands, 'command', tests.command), options)];
}

async function caseFault(
  { text, language, tolerance }: ProgramTests,
  test: TestCase,
  options: CommandOptions,
): Promise<string | null> {
  const { command, extension } = languageNamed(language);
  const file = `main.${extension}`;
  const [stdin, expected] = [`${test.stdin ?? ''}`, `${test.stdout}`];
  const result = await runCommand({ command: [...command, file], text, file, stdin }, options);
  if (result.outcome === 'broken') assertStarted('test', language, result);
  const { status, evidence } = verdictOf({ ...result, stdout: '' });
  if (status === 'SUCCESS' && isSameOutput(result.stdout, expected, tolerance)) return null;
  const streams = Object.entries({ stdin, expected, printed: result.stdout }).map(([name, stream]) =>
    shown(name, stream),
  );
  return [...streams, ...(status === 'SUCCESS' ? [] : [quoted('error', evidence.slice(-SHOWN_CHARS))])].join('\n');
}

/** The program can choose the exit status, so a pass also takes a mark that is written after the tests' last line. */
async function codeFault(
  { text, language }: ProgramTests,
  tests: string,
  options: CommandOptions,
): Promise<string | null> {
  const { command, extension, harness } = languageNamed(language);
  const mark = randomUUID();
  const file = `harness.${extension}`;
  const stdin = JSON.stringify({ program: text, tests, mark });
  const result = await runCommand({ command: [...command, file], text: harness, file, stdin }, options);
  if (result.outcome === 'broken') assertStarted('test', language, result);
  const stderr = result.stderr.replaceAll(mark, '');
  const { status, evidence } = verdictOf({ ...result, stdout: '', stderr });
  if (status === 'SUCCESS' && result.stderr.includes(mark)) return null;
  const error = status === 'SUCCESS' ? `${EXITED_EARLY}\n${stderr}`.trimEnd() : evidence;
  return [
    quoted(
      'error',
      withoutMiddle(error, SHOWN_CODE_CHARS, () => '…'),
    ),
    ...(result.stdout.trim() ? [shown('printed', result.stdout, SHOWN_CODE_CHARS)] : []),
  ].join('\n');
}

function shown(name: string, stream: string, length = SHOWN_CHARS): string {
  return quoted(name, stream.length > length ? `${stream.slice(0, length)}…` : stream.trimEnd());
}
