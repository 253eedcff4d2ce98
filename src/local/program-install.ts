import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { ExecaError, execa } from 'execa';
import { messageOf } from '../core/errors.js';
import { writeAtomically } from '../files/atomic.js';
import type { Environment } from '../files/folders.js';
import { unpack } from './archive.js';
import { download } from './download.js';
import type { Program } from './program-table.js';

interface Installation {
  program: Program;
  folder: string;
  /** Written last, with the program's path in `folder`, so a half-made install is never used. */
  pointer: string;
  micromamba: string | undefined;
  env: Environment;
  log: (line: string) => void;
}

type Source = { name: string; fill(target: string): Promise<unknown> };

/** Tries each source in turn, and returns the reason for each failure. The caller holds the folder's lock. */
export async function install(installation: Installation): Promise<string[]> {
  const { program, folder, pointer, env, log } = installation;
  const failures: string[] = [];
  for (const source of sourcesOf(installation)) {
    log(`Installing ${program.command} ${program.version} from ${source.name} into ${folder}`);
    try {
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
      await mkdir(folder, { recursive: true });
      // A new name each time: conda's folders cannot be moved, and a killed install's child may still be writing.
      const target = join(await mkdtemp(join(folder, 'try-')), 'files');
      await source.fill(target);
      const path = executableIn(target, program.command);
      await execa(path, ['--help'], { env, extendEnv: false, timeout: 60_000 });
      await writeAtomically(pointer, relative(folder, path));
      break;
    } catch (error) {
      failures.push(`${source.name}: ${reasonOf(error)}`);
    }
  }
  return failures;
}

function sourcesOf({ program: { conda, release }, micromamba, env, log }: Installation): Source[] {
  const sources: Source[] = [];
  if (conda && micromamba) {
    const create = ['create', '--yes', '--quiet', '--override-channels', '--channel', 'conda-forge', conda];
    sources.push({
      name: 'conda-forge',
      fill: (target) => execa(micromamba, [...create, '--prefix', target], { env, extendEnv: false, stdin: 'ignore' }),
    });
  }
  if (release) {
    sources.push({
      name: new URL(release.archive).host,
      async fill(target) {
        const name = basename(release.archive);
        const [archive, sums] = [join(target, name), join(target, 'checksums')];
        await download(release.checksums, sums, { env });
        const line = (await readFile(sums, 'utf8')).split('\n').find((each) => each.trim().endsWith(name));
        if (!line) throw new Error(`the release lists no checksum for ${name}`);
        await download(release.archive, archive, { env, log, sha256: line.slice(0, 64) });
        await unpack(archive, target);
        await rm(archive);
      },
    });
  }
  return sources;
}

function executableIn(target: string, command: string): string {
  const name = process.platform === 'win32' ? `${command}.exe` : command;
  const path = ['bin', '.', 'Library/bin'].map((folder) => join(target, folder, name)).find(existsSync);
  if (!path) throw new Error(`the package holds no ${name}`);
  return path;
}

function reasonOf(error: unknown): string {
  const text = error instanceof ExecaError ? String(error.stderr || error.shortMessage) : messageOf(error);
  return text.replace(/\s+/g, ' ').trim().slice(0, 300);
}
