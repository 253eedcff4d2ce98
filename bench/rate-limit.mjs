// Use of a provider's limit of 600 requests a minute. The provider takes bursts of one second's worth, and no more.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startScriptedModel } from 'autoreason/testing';
import { inScratch, report } from './rig.mjs';

const PER_SECOND = 10;
const ROWS = 100;
const served = [];
let refused = 0;
let bucket = { tokens: PER_SECOND, at: performance.now() };

const model = await startScriptedModel({
  latencyMs: 200,
  record: false,
  script() {
    const at = performance.now();
    bucket = { at, tokens: Math.min(PER_SECOND, bucket.tokens + ((at - bucket.at) / 1000) * PER_SECOND) };
    if (bucket.tokens < 1) {
      refused++;
      return { status: 429, headers: { 'retry-after': '1' } };
    }
    bucket.tokens--;
    served.push(at);
  },
});
await inScratch(model.baseUrl, ({ folder, command }) => {
  writeFileSync(
    join(folder, 'rows.csv'),
    `task\n${Array.from({ length: ROWS }, (_, row) => `Task ${row}`).join('\n')}`,
  );
  return command('batch', 'rows.csv', '--max-passes', 1, '--concurrency', 50, '--requests-per-minute', 600).done;
});
await model.close();

const use = (served.length - 1) / ((served.at(-1) - served[0]) / 1000) / PER_SECOND;
const refusals = refused / (refused + served.length);
report(
  'use of 600 requests a minute',
  `${(use * 100).toFixed(1)}% over ${served.length} calls, ${(refusals * 100).toFixed(1)}% refused`,
  'at least 90%, under 2% refused',
  use >= 0.9 && refusals < 0.02 && served.length === ROWS * 7,
);
