// The whole machinery in a few seconds, with no key and no model download: a script stands in for the model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { startScriptedModel } from 'autoreason/testing';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
let ballots = 0;
let critiques = 0;

const model = await startScriptedModel({
  latencyMs: 150,
  script({ role }) {
    if (role === 'judge' && ++ballots === 2) return 'They all have their merits.';
    if (role === 'critic' && ++critiques === 2) {
      return { status: 429, headers: { 'retry-after': '1' }, body: { error: { message: 'Simulated rate limit.' } } };
    }
  },
});

console.error('This demo is simulated. It meets one unreadable judge and one rate limit, and loses nothing to either.');
const args = ['run', path('notice.md'), '--model', 'simulated', '--max-passes', '25', ...process.argv.slice(2)];
const command = spawn(process.execPath, [path('../dist/cli/main.js'), ...args], {
  env: { ...process.env, OPENAI_BASE_URL: model.baseUrl, OPENAI_API_KEY: '', TEMPORAL_ADDRESS: '' },
  stdio: 'inherit',
});
[process.exitCode] = await once(command, 'exit');
await model.close();
