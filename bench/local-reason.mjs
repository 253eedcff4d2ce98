// Runs `reason` with the local model on the first ten rows of a JSON Lines file, each with `input` and a numeric `target`.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const ROWS = 10;
const SETTINGS = ['--model', 'local', '--max-hops', '3', '--max-tokens', '400', '--reasks', '0'];
const CLI = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));

const [path] = process.argv.slice(2);
if (!path) {
  console.error('Usage: node bench/local-reason.mjs ROWS.jsonl');
  process.exit(2);
}
const lines = readFileSync(path, 'utf8').trim().split('\n').slice(0, ROWS);
const home = mkdtempSync(join(tmpdir(), 'autoreason-bench-'));
const autoreason = (args, input = '') =>
  execa(process.execPath, [CLI, ...args], { input, env: { AUTOREASON_HOME: home }, reject: false });

/** An answer is right if its last number is the target. */
function verdictOf(answer, target) {
  if (answer === null) return 'unverified';
  const numbers = answer.replaceAll(',', '').match(/-?\d+(\.\d+)?/g);
  return Number(numbers?.at(-1)) === Number(target) ? 'right' : 'wrong';
}

const totals = { right: 0, wrong: 0, unverified: 0, tokens: 0 };
const startedAt = Date.now();
try {
  for (const [index, line] of lines.entries()) {
    const { input, target } = JSON.parse(line);
    const { stdout, stderr } = await autoreason(['reason', '-', '--json', ...SETTINGS], input);
    // A run that failed or parked says nothing about the model.
    if (!/^Ended: /m.test(stderr)) throw new Error(`Row ${index + 1} did not run to its end.\n${stderr}`);
    const { hops, final_solution: answer, total_tokens_consumed: tokens } = JSON.parse(stdout);
    const verdict = verdictOf(answer, target);
    totals[verdict]++;
    totals.tokens += tokens;
    console.log(JSON.stringify({ row: index + 1, verdict, target, answer, hops }));
  }
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  console.log(JSON.stringify({ settings: SETTINGS.join(' '), ...totals, seconds }));
} finally {
  await autoreason(['server', 'stop']);
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
