import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seededRandom } from '../../src/core/random.js';
import { stopServer } from '../../src/local/server/ensure.js';
import { runningServer } from '../../src/local/server/record.js';
import { TASK, until, useLab } from '../support/lab.js';
import { books, LOST, RATES, REFUSED, SEEDS, spent, WASTED } from './billing.js';

const { SOAK_KILLS = 2 } = process.env;
const lab = useLab();

const CAPS = [
  ['calls', '--max-calls', 30],
  ['tokens', '--max-total-tokens', 35_000],
  ['cost', '--max-cost', 0.17],
];
const DAMAGE = {
  async 'the command'() {},
  async 'the server'() {
    process.kill((await until(() => runningServer(lab.home))).pid, 'SIGKILL');
  },
  async "the server's database"() {
    await stopServer(lab.home);
    rmSync(join(lab.home, 'server'), { recursive: true });
  },
};

test.each(SEEDS)(
  'a command that is killed at any call, with its server or its database, keeps to the cap and accounts for each call (seed %i)',
  { timeout: 900_000 },
  async (seed) => {
    const random = seededRandom(seed, 'local');
    const provider = books(seed);
    const id = `local${seed}`;
    const account = provider.open(id, { faults: [...WASTED, ...REFUSED, ...LOST], rate: 0.15 });
    const [part, flag, perKill] = CAPS[seed % CAPS.length];
    account.cap = { [part]: perKill * SOAK_KILLS };
    const model = await lab.model({ latencyMs: 100, record: false, script: provider.script });
    const input = lab.write(
      `${id}.json`,
      JSON.stringify(Array.from({ length: 50 }, (_, row) => ({ task: `${TASK} Row ${row}.` }))),
    );
    const prices = { [`${id}-own`]: RATES.own, [`${id}-spare`]: RATES.spare };
    const config = lab.write(
      `${id}-config.json`,
      JSON.stringify({ prices, maxTokens: 500, maxPasses: 1, model: `${id}-own`, fallbackModel: `${id}-spare` }),
    );
    const args = [
      'batch',
      input,
      '--id',
      id,
      '--config',
      config,
      flag,
      String(account.cap[part]),
      '--max-concurrent',
      '4',
      '--retry-failed',
    ];

    const damaged = [];
    for (let status, starts = 0; status !== 1 && starts < 40; starts++) {
      const due = damaged.length < SOAK_KILLS ? account.prompts.length + 3 + random() * 12 : Infinity;
      const command = lab.start(args, { OPENAI_BASE_URL: model.baseUrl });
      while (command.child.exitCode === null && account.prompts.length < due)
        await new Promise((resolve) => setTimeout(resolve, 5));
      command.child.kill('SIGKILL');
      const { stderr, ...done } = await command.done;
      status = done.status;
      // Killed, parked, or ended by its budget.
      expect([null, 3, 1], stderr).toContain(status);
      if (status !== null) continue;
      const [what, damage] = Object.entries(DAMAGE)[(seed + damaged.length) % 3];
      await damage();
      damaged.push(what);
    }

    const { usage, stopReason, runs, otherRuns = [] } = (await lab.cli(['export', id])).json();
    const about = JSON.stringify({ damaged, usage, bill: account.bill });
    expect([stopReason, damaged.length, account.overdrafts], about).toEqual(['budget', Number(SOAK_KILLS), []]);
    for (const [name, ours] of Object.entries(spent(usage)))
      expect(ours + 1e-9, about).toBeGreaterThanOrEqual(account.bill[name]);
    const named = [...runs, ...otherRuns].flatMap(({ calls = [], otherCalls = [], missingCalls = [] }) => [
      ...calls,
      ...otherCalls,
      ...missingCalls,
    ]);
    expect(named.length, about).toBeGreaterThanOrEqual(account.bill.calls);
    console.log(
      `seed ${seed}: killed ${damaged.join(', ')}; ${account.bill.calls} calls billed, ${spent(usage).calls} charged, ${named.length} named in the export`,
    );
  },
);
