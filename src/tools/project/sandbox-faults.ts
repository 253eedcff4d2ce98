import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { SetupError } from '../../core/errors.js';
import { linesWith } from '../../core/text/line-search.js';
import { excerpt } from '../../core/text/quoting.js';
import { isWithin } from '../../files/paths.js';
import type { Limits, SandboxResult } from '../../sandbox/job.js';
import { outputOf } from '../commands/result.js';
import type { CommandOptions } from '../commands/run.js';
import type { ProjectSettings } from './project.js';

interface Fault {
  cause: string;
  remedy: string;
  /** The line of output that shows it. */
  line: string;
}

/** Whole messages, since a bare code such as ENOTFOUND also stands in the source that a failing test quotes. */
const RESTRICTIONS = [
  {
    sign: /read-only file system/i,
    cause: 'write to a folder that is read-only there',
    remedy: 'Have them write inside the project or under /tmp.',
  },
  {
    sign: /(?:getaddrinfo|connect) E(?:NOTFOUND|AI_AGAIN|NETUNREACH|CONNREFUSED)|failure in name resolution|name or service not known|network is unreachable|could not resolve host|connection refused/i,
    cause: "need the network or a server of this machine's, and it has neither",
    remedy: 'Leave those tests out of --test, or start the server in that command.',
  },
  {
    sign: /no space left on device/i,
    cause: 'write more than its disk holds',
    remedy: 'Run fewer tests with --test.',
  },
];

const NOT_FOUND = /no such file|not found|permission denied|cannot find|no module named|not a git repository/i;
/** Each gives the name of what was not found, or could not be read. */
const MISSING = [
  /\bE(?:NOENT|ACCES): [^']*'([^']+)'/,
  /(?:No such file or directory|Permission denied): '([^']+)'/,
  /([^\s'":]+)'?: (?:\[Errno 2\] )?(?:no such file|not found)/i,
  /Cannot find module '([./][^']*)'/,
];
const MISSING_PYTHON = /No module named '?([\w.]+)/;
const MISSING_PACKAGE = /Cannot find (?:module|package) '((?:@[^/']+\/)?\w[^/']*)/;
const EXTENSIONS = ['', '.js', '.json', '.ts', '.node'];
const UNSET = /KeyError|\b(?:not set|not defined|must be set|unset|unbound|missing|required)\b/i;
const SET_IN_SANDBOX = /^(?:PATH|HOME|TMPDIR|LANG|PWD|CI|NO_COLOR)$/;
const MAX_LINE_CHARS = 500;
const MAX_CLUES = 1000;

/** A fault in the code, such as an endless loop, can reach any limit too. So these are told, and stop nothing. */
const LIMITS: Record<keyof Limits, string> = {
  seconds: 'time. If they are only slow, raise --test-timeout',
  memoryMb: 'memory. If they need that much, run fewer at once',
  processes: 'processes. If they need that many, run fewer at once',
  diskMb: 'disk space. If they need that much, run fewer with --test',
  outputBytes: 'output. If they print that much, choose a quieter reporter',
};

export function limitWarning(result: SandboxResult): string | undefined {
  if (result.outcome !== 'capped') return undefined;
  return `Before any edit, the tests were stopped at the sandbox's limit on ${LIMITS[result.cap]}; otherwise the model looks for the cause.`;
}

/** Throws SetupError if the unedited tests fail for want of something that the sandbox withholds, as no edit can mend that. */
export function assertNoSandboxFault(project: ProjectSettings, result: SandboxResult, options: CommandOptions): void {
  if (project.ignoreSandboxErrors || (result.outcome === 'exited' && result.exitCode === 0)) return;
  const output = outputOf(result);
  const fault =
    withheldFile(project, output) ??
    withheldVariable(options.env ?? process.env, output) ??
    (options.unsafe ? undefined : (wall(output) ?? closedPackage(project, output)));
  if (!fault) return;
  throw new SetupError(
    `The tests fail in the sandbox because they ${fault.cause} (${excerpt(fault.line.trim(), 200)}). No model was called. ${fault.remedy} Then start debug again. If that is not why they fail, repeat the command with --ignore-sandbox-errors.`,
  );
}

/** The first lines that may match, each with what follows it. */
function cluesIn(output: string, ...patterns: RegExp[]): { line: string; next: string }[] {
  const clues = [];
  for (const { start, line } of linesWith(output, patterns)) {
    const end = start + line.length + 1;
    clues.push({ line: line.slice(0, MAX_LINE_CHARS), next: output.slice(end, end + MAX_LINE_CHARS) });
    if (clues.length === MAX_CLUES) break;
  }
  return clues;
}

function wall(output: string): Fault | undefined {
  for (const { sign, cause, remedy } of RESTRICTIONS) {
    const [clue] = cluesIn(output, sign);
    if (clue) return { cause, remedy, line: clue.line };
  }
  return undefined;
}

/** Under root the tests run as another user, who is refused before the read-only mount is reached. */
function closedPackage({ path, dependencies }: ProjectSettings, output: string): Fault | undefined {
  const isInstalled = (word: string): boolean => dependencies.some((folder) => isWithin(folder, resolve(path, word)));
  const clue = cluesIn(output, /permission denied/).find(({ line }) => line.split(/[\s'"‘’:]+/).some(isInstalled));
  return (
    clue && {
      cause: 'are refused a file among the installed packages, which are read-only there',
      remedy: 'Have them write elsewhere, and make the packages readable by all.',
      line: clue.line,
    }
  );
}

/** A file that the tests did not find, though this machine has it. */
function withheldFile({ path, snapshot, dependencies }: ProjectSettings, output: string): Fault | undefined {
  const isShown = (file: string): boolean =>
    dependencies.some((folder) => isWithin(folder, file)) ||
    (isWithin(path, file) && existsSync(join(snapshot, relative(path, file))));
  for (const { line, next } of cluesIn(output, NOT_FOUND)) {
    const files = soughtFiles(line, next, path, dependencies).filter((file) => existsSync(file));
    const [file] = files;
    if (!file || files.some(isShown)) continue;
    return isWithin(path, file)
      ? {
          cause: `need ${relative(path, file)}, which the snapshot leaves out`,
          remedy:
            'Make it in the test command, or keep it under a name that git does not ignore and that is no .env file.',
          line,
        }
      : {
          cause: `need ${file}, which is outside the project`,
          remedy: 'Give a folder that holds it as --path, or name the file in full in --test.',
          line,
        };
  }
  return undefined;
}

/** The paths that a line of output may have looked for. `next` are the lines after it. */
function soughtFiles(line: string, next: string, path: string, dependencies: string[]): string[] {
  if (line.includes('not a git repository')) return [join(path, '.git')];
  const module = MISSING_PYTHON.exec(line)?.[1]?.replaceAll('.', '/');
  if (module)
    return ['', 'src'].flatMap((top) => [`${module}.py`, `${module}/__init__.py`].map((name) => join(path, top, name)));
  const installed = MISSING_PACKAGE.exec(line)?.[1];
  if (installed) return dependencies.flatMap((folder) => linkedFrom(folder, installed));
  const name = MISSING.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
  if (!name) return [];
  if (!line.includes('Cannot find module')) return [resolve(path, name)];
  const importer = / from '?([^\s']+)/.exec(line)?.[1] ?? /^Require stack:\n- (.+)/.exec(next)?.[1];
  const folder = importer ? dirname(resolve(path, importer)) : path;
  return EXTENSIONS.map((extension) => resolve(folder, name + extension));
}

/** Where a package lies, if it is a link out of its folder, as a workspace's is. */
function linkedFrom(folder: string, name: string): string[] {
  const real = existsSync(join(folder, name)) && realpathSync(join(folder, name));
  return real && !isWithin(realpathSync(folder), real) ? [real] : [];
}

/** A variable that the tests miss, though the user has set it. */
function withheldVariable(env: NodeJS.ProcessEnv, output: string): Fault | undefined {
  for (const { line } of cluesIn(output, UNSET)) {
    const name = line.match(/\b[A-Z][A-Z\d_]{2,}\b/g)?.find((word) => env[word] && !SET_IN_SANDBOX.test(word));
    if (!name) continue;
    return {
      cause: `need the variable ${name}, and it has none of yours`,
      remedy: `Put ${name}=VALUE at the start of --test, which the model sees.`,
      line,
    };
  }
  return undefined;
}
