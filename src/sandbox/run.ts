import { delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';
import { messageOf, SetupError } from '../core/errors.js';
import type { Environment } from '../files/folders.js';
import { type FindOptions, findProgram, which } from '../local/programs.js';
import { type Bubblewrap, sandboxLaunch } from './bubblewrap.js';
import { DEFAULT_LIMITS, type SandboxJob, type SandboxResult } from './job.js';
import { findRuntime } from './runtime.js';
import { linkMounts, stage } from './stage.js';
import { supervise } from './supervise.js';
import { withTemporaryFolder } from './temporary-folder.js';

const SYSTEM_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];
const ACCEPT_RISK = 'To let code that a model wrote run with all your rights instead, pass --unsafe-no-sandbox.';

/**
 * Runs untrusted code with no network and no inherited variables. It can read only its runtime, the system's libraries
 * and a scratch folder, which is deleted afterwards. Throws SetupError if the program or a sandbox is missing.
 */
export async function runSandboxed(job: SandboxJob): Promise<SandboxResult> {
  return execute(job, job.unsafe ? undefined : await requireSandbox({ env: job.env }));
}

const tested = new Map<string, Bubblewrap>();

/** Finds bubblewrap, and tests that it works here. Call it early, to refuse a run before anything is spent. */
export async function requireSandbox(options: FindOptions = {}): Promise<Bubblewrap> {
  if (process.platform !== 'linux') {
    throw new SetupError(
      `The sandbox needs Linux: use WSL 2 or a virtual machine, with \`sudo apt install bubblewrap\`. ${ACCEPT_RISK}`,
    );
  }
  const path = await findProgram('bwrap', options).catch((error) => {
    throw new SetupError(`${messageOf(error)} ${ACCEPT_RISK}`);
  });
  const known = tested.get(path);
  if (known) return known;

  const bwrap = { path, help: String((await execa(path, ['--help'], { reject: false })).stdout) };
  const trial = await execute({ command: ['/bin/sh', '-c', ':'], limits: { seconds: 60 } }, bwrap);
  if (trial.outcome !== 'exited' || trial.exitCode !== 0) {
    const said = trial.stderr.trim().split('\n')[0] || 'it said nothing';
    throw new SetupError(
      `The sandbox does not start here (${said}). Run \`sudo apt install bubblewrap util-linux\`, and allow it to make namespaces, which containers and AppArmor may forbid. ${ACCEPT_RISK}`,
    );
  }
  tested.set(path, bwrap);
  return bwrap;
}

async function execute(job: SandboxJob, bwrap: Bubblewrap | undefined): Promise<SandboxResult> {
  const env = job.env ?? process.env;
  const given = Object.entries(job.limits ?? {}).filter(([, value]) => value !== undefined);
  const limits = { ...DEFAULT_LIMITS, ...Object.fromEntries(given) };
  const { command, paths, bins } = await resolveCommand(job, env);
  const variablesFor = (home: string, path: string[]): Record<string, string> => ({
    PATH: [...new Set([...bins, ...path])].join(delimiter),
    HOME: home,
    TMPDIR: home,
    LANG: 'C.UTF-8',
    // Buffered output would be lost when a limit stops the program.
    PYTHONUNBUFFERED: '1',
    // Otherwise NumPy starts a thread for each core, which on a large machine alone exceeds the limits.
    OMP_NUM_THREADS: '1',
    ...job.variables,
  });

  return withTemporaryFolder('sandbox', async (input) => {
    await stage(job, input);
    if (bwrap) {
      const launch = await sandboxLaunch(bwrap, {
        command,
        variables: variablesFor('/tmp', SYSTEM_PATH),
        input,
        scratchPath: resolve(job.scratchPath ?? '/scratch'),
        visible: [...paths, ...(job.readOnly ?? [])],
        packages: job.packages ?? [],
        limits,
      });
      return supervise(launch, limits, job.signal);
    }
    const cwd = join(input, 'files');
    await linkMounts(job, cwd);
    const variables = variablesFor(input, (env.PATH ?? '').split(delimiter));
    return supervise({ command, variables, cwd, stdinFile: join(input, 'stdin') }, limits, job.signal);
  });
}

async function resolveCommand(
  { command: [program = '', ...args], runtimes = [] }: SandboxJob,
  env: Environment,
): Promise<{ command: string[]; paths: string[]; bins: string[] }> {
  const main = program.startsWith('./') ? undefined : await findRuntime(program, env);
  const others = await Promise.all(runtimes.filter((name) => which(name, env)).map((name) => findRuntime(name, env)));
  const all = main ? [main, ...others] : others;
  return {
    command: [main?.executable ?? program, ...args],
    paths: all.flatMap(({ paths }) => paths),
    // The system's folders go last, or `sh` in /usr/bin would put the system's Python before a venv's.
    bins: all.flatMap(({ bins }) => bins).filter((bin) => !SYSTEM_PATH.includes(bin)),
  };
}
