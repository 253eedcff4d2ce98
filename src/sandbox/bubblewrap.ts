import { randomInt } from 'node:crypto';
import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { release } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { MEGABYTE } from '../files/bytes.js';
import { isWithin } from '../files/paths.js';
import type { Limits } from './job.js';
import { type Entry, entriesOf } from './packages.js';
import type { Launch } from './supervise.js';

export interface Bubblewrap {
  path: string;
  /** Its `--help`, which tells what this version can do. */
  help: string;
}

interface SandboxLayout {
  command: readonly string[];
  variables: Record<string, string>;
  /** The folder that `stage` filled. */
  input: string;
  scratchPath: string;
  visible: readonly string[];
  packages: readonly string[];
  limits: Limits;
}

// Not all of /usr and /etc, which also hold applications and their secrets.
const SYSTEM = [
  ...['/', '/usr', '/usr/local'].flatMap((prefix) =>
    ['bin', 'sbin', 'lib', 'lib32', 'lib64', 'libexec', 'include', 'share'].map((part) => join(prefix, part)),
  ),
  ...['/etc/ld.so.cache', '/etc/alternatives', '/nix/store'],
];

const INPUT = '/.input';
const PROLOGUE = `cp -RP ${INPUT}/files/. . && echo >&3 && exec "$@" <${INPUT}/stdin 3>&-`;

/** The range that systemd reserves for dynamic users, which own no files. */
const DYNAMIC_USERS = [61184, 65520] as const;

/** How to start a command so that it sees only the system, `visible` and its scratch folder. */
export async function sandboxLaunch(bwrap: Bubblewrap, layout: SandboxLayout): Promise<Launch> {
  const { command, variables, input, scratchPath, visible, limits } = layout;
  const user = userFor(bwrap);
  await writeFile(join(input, 'passwd'), `sandbox:x:${user.id}:${user.id}::/tmp:/bin/sh\n`, { mode: 0o644 });
  await writeFile(join(input, 'hosts'), '127.0.0.1 localhost sandbox\n', { mode: 0o644 });
  if (user.drop.length > 0) await execa('chown', ['-hR', String(user.id), input]);

  const scratchMounts = ['/tmp', '/dev/shm', scratchPath];
  const shown = outermost(visible, scratchPath);
  const packages = entriesOf(shown.filter((path) => layout.packages.includes(path)));
  const size = bwrap.help.includes('--size') ? ['--size', String(Math.ceil((limits.diskMb + 1) * MEGABYTE))] : [];
  const writable = (path: string): string[] => [...foldersAbove(path), ...size, '--perms', '0777', '--tmpfs', path];
  return {
    variables,
    writableMounts: [...scratchMounts, ...packages.keys()],
    command: [
      bwrap.path,
      ...['--unshare-net', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
      ...['--die-with-parent', '--hostname', 'sandbox', '--cap-drop', 'ALL', ...user.flags],
      ...SYSTEM.filter(existsSync).flatMap((path) =>
        dirname(path) === '/' && lstatSync(path).isSymbolicLink()
          ? ['--symlink', readlinkSync(path), path]
          : bindReadOnly(path),
      ),
      ...['--proc', '/proc', '--dev', '/dev'],
      ...['files', 'stdin'].flatMap((name) => bindReadOnly(join(input, name), `${INPUT}/${name}`)),
      ...['passwd', 'hosts'].flatMap((name) => bindReadOnly(join(input, name), `/etc/${name}`)),
      ...scratchMounts.flatMap(writable),
      ...shown.filter((path) => !packages.has(path)).flatMap((path) => bindReadOnly(path)),
      // An overlay would be one mount, but it needs bubblewrap 0.11, and its folders would be closed to the dynamic user.
      ...[...packages].flatMap(([path, entries]) => [...writable(path), ...entries.flatMap(showEntry)]),
      ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', scratchPath],
      ...['--', ...user.drop, 'prlimit', ...kernelLimits(limits), 'sh', '-c', PROLOGUE, 'sandbox', ...command],
    ],
  };
}

/** The process limit does not apply to root, even in a user namespace, so root runs the command as a dynamic user. */
function userFor(bwrap: Bubblewrap): { id: number; flags: string[]; drop: string[] } {
  const id = process.getuid?.() ?? 0;
  if (id !== 0) {
    const flags = bwrap.help.includes('--disable-userns') ? ['--disable-userns'] : [];
    return { id, flags: ['--unshare-user', ...flags], drop: [] };
  }
  const uid = randomInt(...DYNAMIC_USERS);
  return {
    id: uid,
    flags: ['--cap-add', 'CAP_SETUID', '--cap-add', 'CAP_SETGID'],
    drop: ['setpriv', `--reuid=${uid}`, `--regid=${uid}`, '--clear-groups', '--inh-caps=-all', '--'],
  };
}

function bindReadOnly(source: string, target = source): string[] {
  return [...foldersAbove(target), '--ro-bind', source, target];
}

function showEntry({ path, link }: Entry): string[] {
  return link === undefined ? ['--ro-bind-try', path, path] : ['--symlink', link, path];
}

/** Makes a mount's parent folders open to all. Bubblewrap's own would deny the dynamic user both entry and writing. */
function foldersAbove(path: string): string[] {
  const parent = dirname(path);
  return parent === '/' ? [] : [...foldersAbove(parent), '--perms', '0777', '--dir', parent];
}

/** The paths that no other mount already includes, without any that would hide the scratch folder. */
function outermost(paths: readonly string[], scratchPath: string): string[] {
  const kept: string[] = [];
  for (const path of paths.map((each) => resolve(each)).sort()) {
    const shown = [...SYSTEM, ...kept].some((folder) => isWithin(folder, path));
    if (!shown && !isWithin(path, scratchPath)) kept.push(path);
  }
  return kept;
}

/**
 * The supervisor polls the usage of the whole process tree, and reports which limit was exceeded. These kernel limits
 * apply between polls. They are higher than the job's limits, so that the supervisor can see an excess and report it.
 */
function kernelLimits({ memoryMb, processes, diskMb }: Limits): string[] {
  // Before Linux 5.14 the count included the user's processes outside the sandbox.
  const countedApart = process.getuid?.() === 0 || release().localeCompare('5.14', 'en', { numeric: true }) >= 0;
  // Each thread's stack of 8 MB counts as data, though little of it is ever used.
  const dataMb = 2 * memoryMb + 8 * processes;
  return [
    `--data=${Math.ceil(dataMb * MEGABYTE)}`,
    `--fsize=${Math.ceil((diskMb + 1) * MEGABYTE)}`,
    '--core=0',
    ...(countedApart ? [`--nproc=${processes + 4}`] : []),
  ];
}
