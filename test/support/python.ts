import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { cacheFolder } from '../../src/files/folders.js';
import { withLock } from '../../src/files/lock.js';

const FASTMCP = '4.2.10';
const OPENPYXL = '3.1.5';

/** A Python that has FastMCP, Pydantic and openpyxl. */
export function testPython() {
  const packages = [`fastmcp==${FASTMCP}`, 'pydantic>=2,<3', `openpyxl==${OPENPYXL}`];
  return pythonWith(`test-python-${FASTMCP}-${OPENPYXL}`, packages);
}

/** A Python that has these packages. It is made once, in the cache folder. A `version` comes from conda-forge. */
export async function pythonWith(name, packages, version) {
  const venv = join(cacheFolder(), name);
  const python = join(venv, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
  const done = join(venv, 'installed');
  await withLock(`${venv}.lock`, async () => {
    if (existsSync(done) && existsSync(python)) return;
    rmSync(venv, { recursive: true, force: true });
    if (version)
      await execa('micromamba', ['create', '-yq', '-p', venv, '-c', 'conda-forge', `python=${version}`, 'pip']);
    else await execa('python3', ['-m', 'venv', venv]);
    await execa(python, ['-m', 'pip', 'install', '--quiet', '--no-compile', ...packages]);
    writeFileSync(done, '');
  });
  return python;
}

/** Vitest's global setup. The install would use up a test's time limit on a busy machine. */
export async function setup() {
  await testPython();
}
