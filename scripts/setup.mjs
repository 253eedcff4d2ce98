// Makes a fresh clone ready: installs the packages if they are missing or stale, and builds. It prints only to stderr.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const read = (path) => JSON.parse(readFileSync(root + path, 'utf8'));

function isInstalled() {
  // npm writes this file last, so an install that was cut short does not count.
  if (!existsSync(`${root}node_modules/.package-lock.json`)) return false;
  const installed = read('node_modules/.package-lock.json').packages;
  return Object.entries(read('package-lock.json').packages).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

if (!isInstalled()) {
  console.error('Installing packages…');
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', { cwd: root, stdio: ['ignore', 2, 2] });
}
await import('./build.mjs');
