// Plays the paper's recorded ballots through the real tournament pass, with and without `thrifty`.
import { existsSync, readFileSync } from 'node:fs';
import { resolveSpec } from '../dist/strategies/spec.js';
import { tournament } from '../dist/strategies/tournament/tournament.js';
import { here, report } from './rig.mjs';

const path = process.argv[2] ?? here('../../shared/data/paper/ballots.jsonl');

async function play(ballots, thrifty) {
  let judgeCalls = 0;
  const context = {
    spec: resolveSpec({ task: 'Task.', draft: 'A', model: 'recorded', thrifty }),
    async ask({ role, seat, prompt }) {
      if (role !== 'judge') return { critic: 'Problems.', author: { text: 'B' }, synthesizer: { text: 'AB' } }[role];
      judgeCalls++;
      const labels = new Map([...prompt.matchAll(/label="(\w)">\n(\w+)/g)].map(([, label, name]) => [name, label]));
      return { ranking: ballots[seat].map((name) => labels.get(name)), reasoning: '' };
    },
    check: async () => [],
    shuffle: (items) => [...items],
    keep() {},
    warn() {},
    guidanceCount: () => 0,
  };
  const { summary } = await tournament.pass(context, (await tournament.start(context)).state);
  return { winner: summary.winner, judgeCalls };
}

if (existsSync(path)) {
  const passes = readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  let same = 0;
  let saved = 0;
  for (const { ballots, winner } of passes) {
    const [full, thrifty] = [await play(ballots, false), await play(ballots, true)];
    if (thrifty.winner === winner && full.winner === winner) same++;
    saved += full.judgeCalls - thrifty.judgeCalls;
  }
  report(
    'thrifty on recorded ballots',
    `${same} of ${passes.length} winners the same, ${saved} fewer judge calls`,
    '250 and 84',
    same === 250 && saved === 84,
  );
} else {
  console.log(`skipped thrifty: ${path} is absent. Give the path of the recorded ballots.`);
}
