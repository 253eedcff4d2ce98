// Installs the package as a user would, in empty folders, and uses it. It needs the npm registry, so CI leaves it out.
// It checks the Node that runs it. The git install takes the last commit. Arguments: `pack`, `git`, or none for both.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { startScriptedModel } from '../dist/testing/index.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const { devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'autoreason-install-'));
const model = await startScriptedModel();

// No real provider, cluster or config, and nothing of the npm that started this script.
const isForeign = (name) =>
  /^(OPENAI_|TEMPORAL_|AUTOREASON_(?!CACHE|\w+_BIN)|npm_(package|lifecycle|config_local_prefix))/.test(name);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isForeign(name)));
const shellIn = (cwd) =>
  execa({
    cwd,
    env: { ...env, AUTOREASON_HOME: join(scratch, 'home'), OPENAI_BASE_URL: model.baseUrl },
    extendEnv: false,
    stdin: 'ignore',
  });

const SOURCES = {
  async pack() {
    const { stdout } = await shellIn(root)`npm pack --silent --pack-destination ${scratch}`;
    return join(scratch, stdout.split('\n').at(-1));
  },
  async git() {
    const { stdout: commit } = await shellIn(root)`git rev-parse HEAD`;
    return `git+${pathToFileURL(root).href.replace(/\/$/, '')}#${commit}`;
  },
};

async function checkReview(server) {
  try {
    const [address] = await once(createInterface(server.stdout), 'line');
    const page = await (await fetch(address)).text();
    const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], address));
    assert.match(script.headers.get('content-type'), /javascript/);
    assert((await script.text()).length > 10_000);
  } finally {
    server.kill();
    await server.catch(() => {});
  }
}

async function check(name) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{ "private": true }\n');
  const $ = shellIn(folder);
  const passed = (what) => console.log(`Node ${process.versions.node}, from ${name}: ${what}`);

  await $`npm install --no-audit --no-fund ${await SOURCES[name]()}`;
  passed('it installs');
  const autoreason = (...args) => $`npx --no -- autoreason ${args}`;
  try {
    await autoreason('init');
    const result = JSON.parse((await autoreason('run', 'task.md', '--model', 'scripted', '--json')).stdout);
    assert.equal(result.stopReason, 'converged');
    passed(`the command refines init's task, in ${result.usage.calls} calls`);

    writeFileSync(join(folder, 'rows.csv'), 'task\nWrite one notice.\nWrite another.\n');
    const batch = ['batch', 'rows.csv', '--id', 'rows', '--model', 'scripted', '--out', 'out.xlsx', '--json'];
    assert.deepEqual(JSON.parse((await autoreason(...batch)).stdout).rows, { total: 2, succeeded: 2, failed: 0 });
    passed('it runs a batch');
    await checkReview($`${join(folder, 'node_modules/.bin/autoreason')} review rows`);
    passed('it serves the review app');

    const tools = ['typescript', '@types/node'].map((tool) => `${tool}@${devDependencies[tool]}`);
    await $`npm install --no-audit --no-fund --save-dev ${tools}`;
    cpSync(join(root, 'test/release/consumer'), folder, { recursive: true });
    await $`npx --no -- tsc`;
    passed('a strict TypeScript program compiles');
    await $`${process.execPath} out/consumer.mjs`;
    passed('that program uses every entry point');
  } finally {
    await $({ reject: false })`npx --no -- autoreason server stop`;
  }
}

try {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SOURCES);
  for (const name of names) {
    assert(Object.hasOwn(SOURCES, name), `There is no source "${name}". Choose pack or git.`);
    await check(name);
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await model.close();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
