// A docs folder and a budget, to changes that are ready to review. It needs no key: a script stands in for the model.
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Autoreason } from 'autoreason';
import { startReview } from 'autoreason/review';
import { startScriptedModel } from 'autoreason/testing';

const SHORTER = {
  'in order to': 'to',
  'due to the fact that': 'because',
  'in the event that': 'if',
  'has the ability to': 'can',
  'are able to': 'can',
  'will need to': 'must',
  'prior to': 'before',
  'on a regular basis': 'regularly',
  'it is important to note that': '',
  basically: '',
  simply: '',
};
const WORDY = new RegExp(`\\b(${Object.keys(SHORTER).join('|')})(?:( )(\\w))?`, 'gi');

function tightened(text) {
  return text.replace(WORDY, (_, phrase, space = '', next = '') => {
    const short = SHORTER[phrase.toLowerCase()];
    const words = short ? short + space + next : next;
    return /^[A-Z]/.test(phrase) ? words.charAt(0).toUpperCase() + words.slice(1) : words;
  });
}

/** It shortens wordy phrases outside code, and as a judge it prefers the shortest text. */
function script({ role, draft, candidates }) {
  if (role === 'critic') return '1. It is wordy.';
  if (role === 'judge') {
    const labels = candidates.toSorted((a, b) => a.text.length - b.text.length).map(({ label }) => label);
    return `The shortest says the same.\nRANKING: ${labels.join(', ')}`;
  }
  const text = draft ?? candidates.toSorted((a, b) => a.text.length - b.text.length)[0].text;
  const parts = text.split(/(```.*?```)/s).map((part, index) => (index % 2 ? part : tightened(part)));
  return `<document>\n${parts.join('')}\n</document>`;
}

// A copy, so that the review app can write the accepted changes over it.
const folder = join(mkdtempSync(join(tmpdir(), 'autoreason-demo-')), 'docs');
cpSync(fileURLToPath(new URL('docs', import.meta.url)), folder, { recursive: true });
const model = await startScriptedModel({ script });
const client = new Autoreason({
  env: {
    ...process.env,
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: '',
    TEMPORAL_ADDRESS: '',
    AUTOREASON_TASK_QUEUE: '',
  },
  config: { prices: { simulated: { input: 1, output: 4 } } },
  log: console.error,
});

console.log(
  `This demo is simulated: a script writes the replies, and its price is made up.\nRefining ${folder}, for at most $1.`,
);
const batch = await client.startBatch({
  input: folder,
  recursive: true,
  preset: 'edit',
  model: 'simulated',
  maxCost: 1,
});
const { succeeded, rows, usage } = await batch.result();
console.log(
  `${rows.succeeded} of ${rows.total} pages refined, in ${usage.calls} simulated calls, for $${usage.cost.toFixed(2)}.`,
);
console.log('No file has changed yet. Each changes once you have accepted its edit and applied it.');
process.exitCode = succeeded ? 0 : 1;

if (process.stdin.isTTY && process.stdout.isTTY) {
  const review = await startReview({ client, id: batch.id });
  console.log(`\nReview the changes at ${review.url}\nCtrl-C ends the demo.`);
  await new Promise((resolve) => process.on('SIGINT', resolve));
  await review.close();
} else console.log(`\nReview the changes with: npx autoreason review ${batch.id}`);
await client.close();
await model.close();
