import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runReport } from '../../src/report/run.js';
import { TASK, useLab } from '../support/lab.js';
import { expectFitsPhone, useBrowser } from './browser.js';

const lab = useLab();
const open = useBrowser();
lab.workerOptions = {
  config: { prices: { priced: { input: 3, output: 15 } } },
  verifiers: {
    sums: (input) => ({ status: input.includes('391') ? 'SUCCESS' : 'FAILED', evidence: `Checked ${input}` }),
  },
};

const MARKUP = `</div></style></script><script>document.title='ran'</script><img src=absent.png> "' &amp;`;
const textOf = (page, selector) => page.locator(selector).first().textContent();
const openRun = async (context, handle) =>
  open(context, lab.write(`${handle.id}.html`, runReport(await handle.record())));

test('a run: the verdict, charts, diff, ballots and re-asks, by keyboard, in the dark and in print', async (context) => {
  let ballots = 0;
  const { handle } = await lab.run({ model: 'priced', evaluate: true }, ({ role }) =>
    role === 'judge' && ballots++ === 0 ? 'I cannot decide.' : undefined,
  );
  const page = await openRun(context, handle);
  expect(await textOf(page, 'header > :first-child')).toMatch(/^Simulated/);
  expect(await textOf(page, 'h1')).toBe('The text settled after 4 passes');
  expect(await textOf(page, 'header')).toContain('7 of 7 fresh judges prefer the result');
  expect(await page.getByRole('img').count()).toBe(4);
  expect(await page.getByRole('img', { name: /Pass 1: B. Pass 2: B. Pass 3: A. Pass 4: A/ }).count()).toBe(1);
  expect(await page.locator('#changes .text :is(del, ins)').allTextContents()).toEqual(['0. ', '2. ']);

  const pass = page.locator('#every-pass > details').nth(1);
  const isFocused = () =>
    pass
      .locator('summary')
      .first()
      .evaluate((one) => one === document.activeElement);
  for (let presses = 0; presses < 40 && !(await isFocused()); presses++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  expect(await pass.innerText()).toMatch(
    /1 unusable reply[\s\S]*Simulated problem[\s\S]*AB: their synthesis[\s\S]*Judge 3 ranks B > AB > A/,
  );
  expect(await pass.textContent()).toMatch(/in this order: \w+ as X[\s\S]*I cannot decide/);

  await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
  expect(await page.locator('details:not([open])').count()).toBe(0);
  await page.evaluate(() => dispatchEvent(new Event('afterprint')));
  expect(await page.locator('details[open]').count()).toBe(1);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe('rgb(247, 247, 245)');
  await expectFitsPhone(page, 'run');
  expect(await background()).toBe('rgb(20, 23, 27)');
});

test('text from users and models stays text', async (context) => {
  const { handle } = await lab.run({ task: `${TASK} ${MARKUP}`, maxPasses: 1 }, ({ role }, usual) =>
    role === 'judge'
      ? `${MARKUP}\n${usual}`
      : role === 'critic'
        ? MARKUP
        : usual.replace('</document>', `${MARKUP} ${'w'.repeat(500)}</document>`),
  );
  const page = await openRun(context, handle);
  expect(await textOf(page, '#result .text')).toContain(MARKUP);
  expect(await textOf(page, '#input .text')).toContain(MARKUP);
  expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 1]);
  expect(await textOf(page, '.facts')).toContain('Costunknown');
  await expectFitsPhone(page, 'markup');
});

test('a rubric run shows its scores and issues', async (context) => {
  const page = await openRun(context, (await lab.run({ strategy: 'self-refine' })).handle);
  expect(
    await page.getByRole('img', { name: /Rubric total, out of 20.*pass 0, 12; pass 1, 16; pass 2, 20/ }).count(),
  ).toBe(1);
  expect(await textOf(page, '#every-pass')).toMatch(/coverage3 of 5.*Simulated fix/s);
  await page.locator('#every-pass summary').first().click();
  await expectFitsPhone(page, 'rubric');
});

test('a reasoning run shows its hops', async (context) => {
  const replies = ['Hypothesis: it is 381.\n```\n381\n```', 'Hypothesis: it is 391.\n```\n391\n```\nFINAL: 391'];
  const request = { task: 'What is 17 times 23?', strategy: 'reason', verifier: 'sums' };
  const page = await openRun(context, (await lab.run(request, ({ index }) => replies[index])).handle);
  expect(await textOf(page, 'h1')).toBe('A verified answer after 2 hops');
  expect(await textOf(page, '#hops')).toMatch(/Hop 1 failed.*Checked 381.*Hop 2 passed/s);
  await expectFitsPhone(page, 'reasoning');
});

test('a parked run shows its cause and its unfinished pass', async (context) => {
  const { handle } = await lab.run({ reasks: 0, judges: 1 }, ({ role }) => (role === 'judge' ? 'No.' : undefined));
  const page = await openRun(context, handle);
  await handle.stop();
  expect(await textOf(page, 'header')).toMatch(/Not finished: parked.*No usable reply.*autoreason resume/s);
  expect(await textOf(page, '#every-pass')).toMatch(/Pass 1 · not finished.*Simulated problem/s);
  expect(await textOf(page, '#interventions')).toContain('Parked');
  await expectFitsPhone(page, 'parked');
});

test('a batch is a review queue, riskiest first, with filters', async (context) => {
  const model = await lab.model(({ prompt, draft }) => {
    if (draft && prompt.includes('rewrite')) return 'Wholly other words stand here now.';
    return prompt.includes('wordy') ? 'word '.repeat(60) : undefined;
  });
  const input = ['calm', 'rewrite', 'wordy'].map((name) => ({ id: `${name} ${MARKUP}`, task: `${TASK} ${name}` }));
  const request = { input, strategy: 'improve', maxPasses: 1, maxWords: 50, repairs: 0 };
  await (await lab.client(model.env).startBatch(request, { id: 'notices' })).result();
  const { stdout, status } = await lab.cli(['report', 'notices']);
  expect([status, stdout]).toEqual([0, 'notices.html\n']);
  expect((await lab.cli(['report', 'notices/2'])).stdout).toBe('notices-2.html\n');

  const page = await open(context, join(lab.folder, 'notices.html'));
  const visible = async () =>
    (await page.locator('.row:visible strong:has-text("Row")').allTextContents()).map((title) => title.split(' ')[3]);
  expect(await textOf(page, 'h1')).toBe('2 of 3 rows succeeded; 2 are flagged for review');
  expect(await visible()).toEqual(['wordy', 'rewrite', 'calm']);
  await page.getByRole('combobox').selectOption('change');
  expect([await visible(), await textOf(page, 'output')]).toEqual([['rewrite'], '1 of 3 rows']);
  await page.locator('.row:visible summary').click();
  expect(await textOf(page, '.row:visible .text ins')).toBe('Wholly other words stand here now.');
  await page.getByRole('combobox').selectOption('');
  await page.getByRole('searchbox').fill('CALM');
  expect(await visible()).toEqual(['calm']);
  await page.getByRole('searchbox').fill('');
  await expectFitsPhone(page, 'batch');
});

test('a comparison leads with its verdict, and charts quality against cost', async (context) => {
  const model = await lab.model();
  const client = lab.client(model.env, { config: { prices: { scripted: { input: 3, output: 15 } } } });
  const input = [1, 2].map((office) => ({ task: `${TASK} Office ${office}.` }));
  const { id } = await client.compare({ input, strategies: ['autoreason', 'improve', 'single'], maxPasses: 3 });
  const page = await open(context, lab.write('comparison.html', await client.report(id)));
  expect(await textOf(page, 'h1')).toMatch(/^No clear difference; it takes at least 7 tasks/);
  expect(await page.getByRole('img', { name: /Win rate against cost.*autoreason: 100% for \$/ }).count()).toBe(1);
  await page.locator('.row summary').first().click();
  await expectFitsPhone(page, 'comparison');
  const task = await open(context, lab.write('task.html', await client.report(`${id}/1`)));
  expect(await textOf(task, '#every-pass')).toContain('autoreason, its pass 1: B wins');
  await expectFitsPhone(task, 'task');
});
