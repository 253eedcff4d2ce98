// Builds the workflows with every sentence changed, and tells which prompts a replay of a history composes.
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseSync } from '@swc/core';
import { Worker } from '@temporalio/worker';
import { packageFile } from '../../src/files/package-files.js';
import { bundleWorkflows } from '../../src/worker/bundle.js';
import { installRuntime } from '../../src/worker/runtime.js';

export const ADDED = ' Reworded for this test, at some length.';

/** Code in strings: patterns, the sources of modules, and the attributes of tags. */
const CODE = /[\\^]|^\.{0,2}\/|="/;

/** Part of the seed of a panel's order. */
const SEED = 's ';

const SPY = `
import { proxySinks } from '@temporalio/workflow';
const { spy } = proxySinks();
export const interceptors = () => ({
  outbound: [{ scheduleActivity(input, next) {
    if (input.activityType === 'callModel') spy.call(input.args[0], input.options.summary);
    return next(input);
  } }],
});`;

function* nodesOf(node) {
  if (typeof node !== 'object' || node === null) return;
  if (node.type) yield node;
  for (const child of Object.values(node)) yield* nodesOf(child);
}

/** Adds a sentence to each string, or part of a template, that has a word beside a space. */
function reworded(source, isKept) {
  const bytes = Buffer.from(`;${source}`);
  const program = parseSync(bytes.toString(), { syntax: 'ecmascript', target: 'esnext' });
  const ends = [...nodesOf(program)].flatMap(({ type, span, value, cooked }) => {
    const text = type === 'StringLiteral' ? value : type === 'TemplateElement' ? cooked : '';
    if (!/[a-z·] | [a-z·]/i.test(text ?? '') || CODE.test(text) || text === SEED || isKept(text)) return [];
    return span.end - program.span.start - (type === 'StringLiteral' ? 1 : 0);
  });
  const cuts = [0, ...ends.sort((a, b) => a - b)];
  return cuts.map((start, index) => bytes.toString('utf8', start, cuts[index + 1])).join(ADDED);
}

/** `isKept` spares a text, by the text and by its file's path in the package. */
export async function rewordedBundle(folder, isKept) {
  const dist = join(folder, 'dist');
  for (const layer of ['core', 'strategies', 'workflows']) {
    cpSync(packageFile(`dist/${layer}`), join(dist, layer), { recursive: true });
  }
  symlinkSync(packageFile('node_modules'), join(folder, 'node_modules'));
  for (const name of readdirSync(dist, { recursive: true }).filter((file) => file.endsWith('.js'))) {
    const source = readFileSync(join(dist, name), 'utf8');
    writeFileSync(
      join(dist, name),
      reworded(source, (text) => isKept(text, name)),
    );
  }
  writeFileSync(join(folder, 'spy.js'), SPY);
  return bundleWorkflows(join(dist, 'workflows/index.js'), { workflowInterceptorModules: [join(folder, 'spy.js')] });
}

/** The requests of a history's calls. */
export function recordedCalls({ history }) {
  return history.events
    .flatMap((event) => event.activityTaskScheduledEventAttributes ?? [])
    .filter(({ activityType }) => activityType.name === 'callModel')
    .map(({ input }) => JSON.parse(Buffer.from(input.payloads[0].data, 'base64').toString()));
}

/** Gives each history's error, if it has one, and the calls that its replay composed. */
export async function replay(code, histories) {
  installRuntime({});
  let calls = [];
  const call = { fn: (_, request, label) => calls.push({ request, label }), callDuringReplay: true };
  const results = [];
  const options = { workflowBundle: { code }, sinks: { spy: { call } } };
  for await (const { workflowId, error } of Worker.runReplayHistories(options, histories)) {
    results.push({ workflowId, error, calls });
    calls = [];
  }
  return results;
}
