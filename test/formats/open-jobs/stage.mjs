// Brings the scenarios' jobs to their open states, and later to their ends, with any built copy of the package.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { startScriptedModel } from 'autoreason/testing';
import { startBatchProvider } from '../../support/batch-provider.mjs';

const QUEUE = 'shared';
const STILL_FOR_MS = 3000;

/** A working folder with a home, a scripted model, and a worker of the package at `root`. */
export async function openStage(root, folder, baseEnv, format) {
  const { CONFIG, FILES, SCENARIOS } = await import(`./format-${format}.mjs`);
  const { Autoreason } = await import(pathToFileURL(join(root, 'dist/client/index.js')).href);
  const held = new Map();
  let isHolding = false;
  const model = await startScriptedModel({
    async script(call) {
      const { reply, hold, refuse } = SCENARIOS[call.model];
      const earlier = model.calls.slice(0, call.index).filter((other) => other.model === call.model);
      if (isHolding && refuse?.(call)) return { status: 402, body: { error: { message: 'No credit.' } } };
      if (isHolding && hold?.(call, earlier)) await new Promise((answer) => held.set(call.model, answer));
      return reply?.(call, earlier);
    },
  });
  const shop = await startBatchProvider(model.baseUrl);
  const batchTier = { providers: { shop: { baseUrl: shop.baseUrl, batchWait: '400ms', batchPoll: '100ms' } } };
  const config = JSON.stringify({ ...CONFIG, ...(format > 1 && batchTier) });
  for (const [name, content] of Object.entries({ ...FILES, 'autoreason.yaml': config })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const env = { ...baseEnv, AUTOREASON_HOME: join(folder, 'home'), OPENAI_BASE_URL: model.baseUrl };
  const client = new Autoreason({ env, config: join(folder, 'autoreason.yaml') });
  const { workflow } = (await client.session.cluster()).client;
  const children = [];
  const command = (...args) => {
    const child = spawn(process.execPath, [join(root, 'dist/cli/main.js'), ...args], {
      cwd: folder,
      env,
      stdio: 'ignore',
    });
    children.push({ child, exited: once(child, 'exit') });
    return children.at(-1).exited;
  };
  const killAll = () => Promise.all(children.map(({ child, exited }) => child.kill('SIGKILL') && exited));
  command('worker', '--task-queue', QUEUE);

  /** The lowest cap under which the three judges of a run's first pass are sent at once. */
  async function tightCap(id, { request, cap }) {
    const run = await client.start({ ...request, model: id }, { id: `${id}-uncapped`, taskQueue: QUEUE });
    await run.result();
    const { calls } = await run.record();
    await client.prune({ ids: [run.id] });
    const price = cap === 'maxCost' ? CONFIG.prices[id] : { input: 1e6, output: 1e6 };
    const amounts = calls.map(({ request: { role, prompt, maxTokens }, result: { usage } }) =>
      role === 'judge'
        ? (Buffer.byteLength(prompt) + 256) * price.input + maxTokens * price.output
        : usage.inputTokens * price.input + usage.outputTokens * price.output,
    );
    return { [cap]: amounts.reduce((sum, amount) => sum + amount) / 1e6 };
  }

  async function begin(id, scenario, caps) {
    const { request, batch, concurrency, hold, steer } = scenario;
    if (scenario.command) {
      const exited = command(...scenario.command, '--model', id, '--id', id);
      return hold ? until(() => held.has(id), id) : exited;
    }
    const options = { id, taskQueue: QUEUE, concurrency };
    const job = await (batch
      ? client.startBatch({ model: id, ...batch }, options)
      : client.start({ ...request, ...caps, model: id }, options));
    await (hold ? until(() => held.has(id), id) : job.result());
    await steer?.(job, held.get(id), client);
  }

  async function executions() {
    const all = [];
    for await (const { workflowId, runId, type } of workflow.list()) {
      const isJob = type !== 'autoreasonBatchPage' && !workflowId.includes('/watchdog-');
      if (isJob && !workflowId.endsWith('-uncapped')) all.push({ workflowId, runId });
    }
    return all;
  }

  return {
    client,
    queue: QUEUE,

    /** Starts every job, waits until none can go further, and kills their workers. */
    async interrupt() {
      const caps = {};
      for (const [id, scenario] of Object.entries(SCENARIOS)) if (scenario.cap) caps[id] = await tightCap(id, scenario);
      model.calls.splice(0, Infinity, ...model.calls.map(() => ({})));
      isHolding = true;
      await Promise.all(Object.entries(SCENARIOS).map(([id, scenario]) => begin(id, scenario, caps[id])));
      for (let seen = -1; seen !== model.calls.length; await sleep(STILL_FOR_MS)) seen = model.calls.length;
      await killAll();
    },

    /** Takes every job to its end. Gives each one's result, and a digest of each prompt that was sent on the way. */
    async finish() {
      const outcomes = Object.entries(SCENARIOS).map(async ([id, { command: isOwnQueue, goOn }]) => {
        const job = await client.get(id);
        await (isOwnQueue ? command('resume', id) : goOn?.(job));
        const { status, stopReason, text, rows, usage } = await job.result();
        const sent = model.calls.filter((call) => call.model === id).map(({ prompt }) => digest(prompt));
        return [id, { status, stopReason, text, rows, calls: usage.calls, sent: sent.sort() }];
      });
      return Object.fromEntries(await Promise.all(outcomes));
    },

    /** Of every execution, as Temporal's own JSON. */
    async histories() {
      const fetched = (await executions()).map(async ({ workflowId, runId }) => ({
        workflowId,
        history: JSON.parse(historyToJSON(await workflow.getHandle(workflowId, runId).fetchHistory())),
      }));
      return (await Promise.all(fetched)).sort((a, b) => (a.workflowId < b.workflowId ? -1 : 1));
    },

    async close() {
      await killAll();
      await client.close();
      await client.server.stop();
      shop.close();
      await model.close();
    },
  };
}

function digest(prompt) {
  return createHash('sha256').update(prompt).digest('hex').slice(0, 10);
}

async function until(isDone, id) {
  for (const deadline = Date.now() + 120_000; !isDone(); await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`The job ${id} never reached the call that is held.`);
  }
}
