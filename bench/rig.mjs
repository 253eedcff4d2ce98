// What the benchmarks share: a scratch home, the real command, and a scripted model in a process of its own.
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Autoreason } from 'autoreason';

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const TASK = 'Write a notice in exactly 2 sections. Use only these facts: the office closes on Friday.';

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export function report(measure, figure, target, isMet) {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${measure}: ${figure} (target: ${target})`);
  if (!isMet) process.exitCode = 1;
}

/** Runs `work` with a fresh home and server, and removes them. `baseUrl` is the model's. */
export async function inScratch(baseUrl, work) {
  const folder = mkdtempSync(join(tmpdir(), 'autoreason-bench-'));
  const kept = Object.entries(process.env).filter(
    ([name]) => !/^(OPENAI_|TEMPORAL_|AUTOREASON_(CONFIG|TASK_QUEUE))/.test(name),
  );
  const env = {
    ...Object.fromEntries(kept),
    AUTOREASON_HOME: join(folder, 'home'),
    AUTOREASON_MODEL: 'simulated',
    OPENAI_BASE_URL: baseUrl,
  };
  const client = new Autoreason({ env, config: {} });
  const command = (...args) => {
    const child = spawn(process.execPath, [here('../dist/cli/main.js'), ...args], {
      env,
      cwd: folder,
      stdio: 'ignore',
    });
    return { child, done: once(child, 'exit').then(([status]) => status) };
  };
  try {
    return await work({ folder, env, client, command });
  } finally {
    await client.close();
    await client.server.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** `work` also gets a function that reads the endpoint's own count of calls, and with `reset` starts it again. */
export async function withModelProcess(options, work) {
  const child = fork(here('model-process.mjs'), [JSON.stringify(options)]);
  const [baseUrl] = await once(child, 'message');
  const tally = async ({ reset = false } = {}) => {
    child.send({ reset });
    return (await once(child, 'message'))[0];
  };
  try {
    return await work(baseUrl, tally);
  } finally {
    child.kill();
  }
}
