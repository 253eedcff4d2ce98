import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterAll, onTestFinished } from 'vitest';
import { Autoreason } from '../../src/client/index.js';
import { stopServer } from '../../src/local/server/ensure.js';
import { startScriptedModel } from '../../src/testing/index.js';

export const CLI = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** The tests start hundreds of short commands, and these save about a fifth of each one's processor time. */
const NODE_FLAGS = ['--no-opt', '--single-threaded-gc', '--min-semi-space-size=32', '--initial-old-space-size=512'];

/** A task that is bounded, so that it earns no warning. */
export const TASK = 'Write a notice in exactly 2 sections. Use only these facts: the office closes on Friday.';

/** The machine's environment without anything that would point a test at a real provider, cluster or config. */
export function cleanEnv() {
  const isOurs = (name) => /^(OPENAI|OPENROUTER|ANTHROPIC|GEMINI|TEMPORAL|AUTOREASON|OTEL)_/.test(name);
  const isTooling = (name) => /^AUTOREASON_(CACHE|\w+_BIN)$/.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs(name) || isTooling(name)));
}

export async function until(isDone, what = String(isDone)) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; ) {
    const answer = isDone();
    const value = await answer;
    if (value) return value;
    // To ask a server often would take the processor from the work that is waited for.
    await sleep(answer === value ? 25 : 150);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** A promise that a test opens by hand, to hold a scripted call in flight. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** A folder, a home with a real embedded server, and ways to use them, for one test file. */
export function useLab() {
  const folder = mkdtempSync(join(tmpdir(), 'autoreason-test-'));
  const home = join(folder, 'home');
  const baseEnv = { ...cleanEnv(), AUTOREASON_HOME: home, AUTOREASON_SERVER_IDLE: '60s' };
  const children = new Set();
  let shared;
  let runs = 0;

  afterAll(async () => {
    await (await shared)?.close();
    for (const child of children) child.kill('SIGKILL');
    await stopServer(home);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  const lab = {
    folder,
    home,
    env: baseEnv,

    write(name, content) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },

    /** A scripted model for this test. Its `env` points a command or a client at it. */
    async model(options = {}) {
      const model = await startScriptedModel(typeof options === 'function' ? { script: options } : options);
      onTestFinished(() => model.close());
      return { ...model, env: { OPENAI_BASE_URL: model.baseUrl, AUTOREASON_MODEL: 'scripted' } };
    },

    /** Starts the real command, through `wrapper` if there is one. `done` gives its exit status and output. */
    start(args, env = {}, input = '', wrapper = []) {
      const [program, ...words] = [...wrapper, process.execPath, ...NODE_FLAGS, CLI, ...args];
      const child = spawn(program, words, { cwd: folder, env: { ...baseEnv, ...env } });
      const output = { stdout: '', stderr: '' };
      for (const stream of ['stdout', 'stderr']) {
        child[stream].setEncoding('utf8').on('data', (text) => {
          output[stream] += text;
        });
      }
      child.stdin.on('error', () => {}).end(input);
      children.add(child);
      const done = new Promise((resolve) =>
        child.on('close', (status) => {
          children.delete(child);
          resolve({ status, ...output, json: () => JSON.parse(output.stdout) });
        }),
      );
      return { child, output, done };
    },

    cli: (args, env, input) => lab.start(args, env, input).done,

    /** A library client for this test. */
    client(env = {}, options = {}) {
      const client = new Autoreason({ env: { ...baseEnv, ...env }, config: {}, ...options });
      onTestFinished(() => client.close());
      return client;
    },

    /**
     * The quick way to run a strategy: on one worker that all the file's tests share. Every model name reaches `script`.
     * Gives the result, the run's handle and the calls that the model got.
     */
    async run(request, script, { peak } = {}) {
      shared ??= openShared(baseEnv, lab.workerOptions);
      const { client, scripts } = await shared;
      const model = `model-${++runs}`;
      const calls = [];
      scripts.set(model, { calls, script, peak });
      const handle = await client.start({ task: TASK, model, ...request }, { taskQueue: 'lab' });
      return { result: await handle.result(), handle, calls, model };
    },

    /** Set it before the first `run`, to give the shared worker a config, checks or verifiers. */
    workerOptions: {},
  };
  return lab;
}

async function openShared(baseEnv, workerOptions) {
  const { startWorker } = await import('../../src/worker/index.js');
  const { defaultReply } = await import('../../src/testing/default-script.js');
  const scripts = new Map();
  const model = await startScriptedModel({
    record: false,
    async script(call) {
      const { calls, script, peak = 2 } = scripts.get(call.model) ?? [...scripts.values()].at(-1);
      const usual = defaultReply(call, peak, 0);
      calls.push(call);
      return (await script?.({ ...call, index: calls.length - 1 }, usual)) ?? usual;
    },
  });
  const env = { ...baseEnv, OPENAI_BASE_URL: model.baseUrl };
  const worker = await startWorker({ env, config: {}, taskQueue: 'lab', drainMs: 0, ...workerOptions });
  const client = new Autoreason({ env, config: workerOptions.config ?? {} });
  return {
    client,
    scripts,
    async close() {
      await Promise.all([worker.stop(), client.close()]);
      await model.close();
    },
  };
}
