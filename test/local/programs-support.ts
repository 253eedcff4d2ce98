import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';

export const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** A folder that lasts as long as the test. Files that start with #! are executable. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'autoreason-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** A loopback server that lasts as long as the test. */
export async function serve(handler) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    handler(request, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Runs `code` in a process of its own, with `built` bound to a module of the build. */
export function inProcess(module, code, options = {}) {
  const url = new URL(`../../dist/${module}`, import.meta.url);
  const script = `import * as built from ${JSON.stringify(url)}; ${code}`;
  const child = execa(process.execPath, ['--input-type=module', '-e', script], { reject: false, ...options });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
