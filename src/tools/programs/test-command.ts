import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, isAbsolute, join, relative, resolve } from 'node:path';
import type { Command } from '../../config/commands.js';
import { capEvidence } from '../../core/checks/verification.js';
import type { ProgramTests } from '../../core/job/activities.js';
import { isWithin } from '../../files/paths.js';
import type { SandboxResult } from '../../sandbox/job.js';
import { withTemporaryFolder } from '../../sandbox/temporary-folder.js';
import { assertStarted, outputOf, verdictOf } from '../commands/result.js';
import { type CommandOptions, runCommand } from '../commands/run.js';
import { needsOf, wordsOf } from '../commands/shell.js';
import { copyFiles, listFiles } from '../project/snapshot.js';
import { EXITED_EARLY, LANGUAGES } from './languages.js';

const EXTENSIONS = new Map(
  Object.entries({ python: 'py', javascript: 'js', typescript: 'ts', ruby: 'rb', rust: 'rs', 'c++': 'cpp' }),
);
/** Spares most programs the second run. */
const MAY_EXIT = /exit|quit|unittest|argparse|click|typer/i;

/** Why a test command fails on the program, or null if it passes. */
export async function commandFault(
  { text, language }: ProgramTests,
  command: Command,
  options: CommandOptions,
): Promise<string | null> {
  const { file = `solution.${EXTENSIONS.get(language) ?? language}` } = command;
  const failure = (evidence: string): string =>
    `The tests fail on the program, saved as ${file}:\n${capEvidence(evidence)}`;
  const result = await runBeside(text, { ...command, file }, options);
  assertStarted('test', command.run, result);
  const { status, evidence } = verdictOf(result);
  if (status !== 'SUCCESS') return failure(evidence);

  // Status 0 may be the program's own, if it ended the process that imported it. A second run, on a copy that reports
  // this, can only take the pass away, so the verdict is never that of a changed program.
  const known = LANGUAGES.get(language);
  if (!known || !MAY_EXIT.test(text)) return null;
  const mark = randomUUID();
  const watched = await runBeside(known.reportingExit(text, file, mark), { ...command, file }, options);
  return new RegExp(`^\\W*${mark}$`, 'm').test(outputOf(watched)) ? failure(EXITED_EARLY) : null;
}

/** Runs a command in a folder that holds only the program and copies of what the command names. */
function runBeside(
  text: string,
  { run, timeout, folder, file }: Command & { file: string },
  options: CommandOptions,
): Promise<SandboxResult> {
  return withTemporaryFolder('tests', async (workdir) => {
    const source = await realpath(folder);
    for (const path of pathsNamedBy(run, source)) {
      const inside = statSync(path).isDirectory() ? await listFiles(path, options.env) : [''];
      const names = inside.map((each) => join(relative(source, path), each));
      await copyFiles(
        source,
        names.filter((name) => name !== file && !holdsHiddenTests(join(source, name))),
        workdir,
      );
    }
    const job = { command: run.replaceAll('{file}', file), text: `${text}\n`, file, stdin: text, timeout, workdir };
    return runCommand({ ...job, ...needsOf(run), variables: { PYTHONPATH: '.' } }, options);
  });
}

function pathsNamedBy(command: string, folder: string): string[] {
  return wordsOf(command)
    .filter((word) => !isAbsolute(word))
    .map((word) => resolve(folder, word))
    .filter((path) => isWithin(folder, path) && existsSync(path));
}

/** A task file or a table may lie in a folder that the command names, where a program could print it into a prompt. */
function holdsHiddenTests(path: string): boolean {
  const isText = /(^[^.]*|\.(md|markdown|ya?ml|txt|jsonl?|[ct]sv))$/i.test(basename(path));
  if (!isText || !statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const content = readFileSync(path, 'utf8');
  return /\bhidden[\\"']*\s*:/.test(content) && /stdout|\b(tests|visible)[\\"']*\s*:/.test(content);
}
