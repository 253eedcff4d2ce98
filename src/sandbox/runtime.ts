import { closeSync, existsSync, lstatSync, openSync, readlinkSync, readSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { SetupError } from '../core/errors.js';
import type { Environment } from '../files/folders.js';
import { isWithin } from '../files/paths.js';
import { which } from '../local/programs.js';

/** A program, and the paths that must be mounted for it to run. */
export interface Runtime {
  executable: string;
  paths: string[];
  /** Folders for PATH. */
  bins: string[];
}

// Version managers put a shim on PATH, so the interpreter is asked to print its real path, then its prefixes.
const INTERPRETERS = [
  {
    name: /^(python|pypy)[\d.]*(\.exe)?$/,
    probeArgs: ['-I', '-c', 'import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep="\\n")'],
  },
  { name: /^node(js|\.exe)?$/, probeArgs: ['-p', 'process.execPath + "\\n" + path.join(process.execPath, "../..")'] },
];

// The whole prefix is never mounted: it may be ~/.local, a conda root with its .condarc, or a project that is its own venv.
const PARTS_OF_A_PREFIX = ['bin', 'lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'];

const known = new Map<string, Runtime>();

export async function findRuntime(program: string, env: Environment): Promise<Runtime> {
  const path = which(program, env);
  if (!path) throw new SetupError(`The program ${program} was not found. Install it, or put its folder on PATH.`);
  const key = JSON.stringify([path, env]);
  const runtime = known.get(key) ?? (await inspect(path, env));
  known.set(key, runtime);
  return runtime;
}

async function inspect(path: string, env: Environment): Promise<Runtime> {
  const probeArgs = INTERPRETERS.find(({ name }) => name.test(basename(path)))?.probeArgs;
  if (probeArgs) {
    const answer = await execa(path, probeArgs, { env, extendEnv: false, reject: false, timeout: 30_000 });
    const [executable, ...prefixes] = String(answer.stdout).trim().split(/\r?\n/);
    if (answer.failed || !executable) {
      const said = String(answer.stderr || answer.shortMessage).split('\n')[0];
      throw new SetupError(`${path} does not run (${said}). Fix it, or put another one first on PATH.`);
    }
    return runtimeOf(executable, prefixes);
  }
  const condaPrefix = dirname(dirname(realpathSync(path)));
  const own = runtimeOf(path, existsSync(join(condaPrefix, 'conda-meta')) ? [condaPrefix] : []);
  const interpreter = interpreterOf(path);
  if (!interpreter || !which(interpreter, env) || interpreter === path) return own;
  const { paths, bins } = await findRuntime(interpreter, env);
  return { executable: path, paths: [...paths, ...own.paths], bins: [...bins, ...own.bins] };
}

function runtimeOf(executable: string, prefixes: string[]): Runtime {
  const parts = prefixes
    .flatMap((prefix) => [prefix, realpathSync(prefix)])
    .filter((prefix) => !isWithin(prefix, homedir()))
    .flatMap((prefix) => PARTS_OF_A_PREFIX.map((part) => join(prefix, part)));
  return { executable, paths: [...parts.filter(existsSync), ...linksFrom(executable)], bins: [dirname(executable)] };
}

/** The path, and each path that its links lead through. */
function linksFrom(path: string): string[] {
  if (!lstatSync(path).isSymbolicLink()) return [path];
  return [path, ...linksFrom(resolve(realpathSync(dirname(path)), readlinkSync(path)))];
}

/** The program on a script's `#!` line. */
function interpreterOf(path: string): string | undefined {
  const head = Buffer.alloc(256);
  const descriptor = openSync(path, 'r');
  readSync(descriptor, head);
  closeSync(descriptor);
  return /^#! *(?:\S*\/env +(?:-S +)?)?([^\s\0]+)/.exec(head.toString())?.[1];
}
