import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { startReview } from '../../src/review/index.js';
import { editing, ONE_PASS, tagged } from '../documents/support.js';
import { latch } from '../support/lab.js';
import { slowTest } from '../support/slow.js';
import {
  activate,
  button,
  eventually,
  expectAccessible,
  jobHash,
  press,
  ready,
  rowHash,
  sees,
  slowExpectAccessible,
  usePage,
} from './page-support.js';

const { lab, client, open } = usePage();

const NOTE = 'Add a greeting.';
const draftOf = (name, kind = 'item') =>
  `The ${name} is really a fine ${kind} for the office, and it costs 12 dollars at present.`;
const tighten = (text) => text.replace('really ', '').replace('at present', 'today');
const script = editing((text, { prompt }) =>
  prompt.includes(NOTE) ? `Hello. ${text.replace('Hello. ', '')}` : tighten(text),
);
/** The rows of one batch, by the test that decides on them. A search for the kind finds just those. */
const ROWS = {
  furniture: ['chair', 'desk', 'shelf'],
  crockery: ['bowl', 'cup'],
  item: ['lamp', 'pen', 'rug', 'sofa', 'stool', 'vase'],
};

const row = (name) => client.get(`docs/${name}`);
const statusOf = async (name) => (await row(name)).reviewStatus();
const latestOf = async (name) => (await statusOf(name)).decisions.at(-1);
const openRow = async (context, name, options) => {
  const page = await open(context, rowHash((await row(name)).id), options);
  await ready(page, name);
  return page;
};
const listed = (page) => page.locator('.rows bdi').allTextContents();
const editor = (page) => page.getByRole('textbox', { name: 'Your version' });
const dialog = (page) => page.getByRole('dialog');

/** A name of a model that answers by `reply`, on the lab's worker. */
const modelFor = async (reply) => (await lab.run({ strategy: 'single', draft: 'x' }, reply)).model;

/** Opens the first of the rows that a search finds, and gives their names in the list's order. */
async function reviewFound(page, kind) {
  await page.getByRole('searchbox').waitFor();
  await press(page, '/');
  await page.keyboard.type(kind);
  await press(page, 'Enter');
  await page.locator('.rows a:focus').waitFor();
  const names = await listed(page);
  await press(page, 'Enter');
  await ready(page, names[0]);
  return names;
}

slowTest('with no job, the page says how one starts, and it shows one as soon as there is one', async (context) => {
  const page = await open(context, '#/');
  await sees(page, 'No jobs yet');
  const { handle } = await lab.run({ strategy: 'single' });
  await sees(page.getByRole('article', { name: handle.id }), 'Simulated');
  await page.evaluate(() => location.assign('#/job/absent'));
  await sees(page.getByRole('alert'), 'Could not load this job');
});

describe('a batch of files', () => {
  beforeAll(async () => {
    for (const [kind, names] of Object.entries(ROWS))
      for (const name of names) lab.write(`docs/${name}.md`, `${draftOf(name, kind)}\n`);
    lab.write('docs/odd.md', 'This one is really for nowhere, and it costs 12 dollars.\n');
    const checks = { preserve: ['numbers'], required: ['office'] };
    const request = {
      ...ONE_PASS,
      input: join(lab.folder, 'docs'),
      template: 'Tighten it.',
      model: await modelFor(script),
      checks,
    };
    await (await client.startBatch(request, { id: 'docs', taskQueue: 'lab' })).result();
  });

  test('is listed riskiest first, and can be filtered and searched', async (context) => {
    const page = await open(context, jobHash('docs'));
    await sees(page, '12 rows to review');
    expect((await listed(page))[0]).toBe('odd');
    await expectAccessible(page);
    await page.getByLabel('Flag').selectOption('checks');
    await eventually(() => listed(page)).toEqual(['odd']);
    await page.getByRole('searchbox').fill('furniture');
    await activate(page, button(page, 'Show all rows'));
    await sees(page, '12 rows, riskiest first');
    await press(page, 'j', 'j', 'k', 'Enter');
    await sees(page.getByRole('list', { name: 'Flags' }), /office/);
    await press(page, 'l');
    await sees(page.locator('.rows a:focus'), 'odd');

    const [report] = await Promise.all([page.context().waitForEvent('page'), page.getByText('Full report').click()]);
    await sees(report, 'docs');
  });

  test('is decided by keyboard, under a name that is remembered, and a decision can be undone', async (context) => {
    const page = await open(context, jobHash('docs'));
    await page.getByLabel('Reviewing as').fill('Sára; B');
    await page.reload();
    const [first, second, third] = await reviewFound(page, 'furniture');
    await press(page, 'j');
    await ready(page, second);
    await press(page, 'k');
    await ready(page, first);
    await press(page, 'a');
    await ready(page, second);
    await page.getByLabel('Note').pressSequentially('a rare use');
    await page.getByLabel('Note').blur();
    await press(page, 'Control+a', 'Meta+a', 'r');
    await ready(page, third);
    expect(await latestOf(first)).toMatchObject({
      decision: 'accepted',
      by: 'Sára; B',
      text: tighten(draftOf(first, 'furniture')),
    });
    expect((await statusOf(second)).decisions).toMatchObject([{ decision: 'rejected', note: 'a rare use' }]);

    await press(page, 'u');
    await ready(page, second);
    await press(page, '4');
    await sees(page, 'Decision taken back');
    await sees(page, 'a rare use');
    await press(page, 'r');
    await ready(page, third);
    await press(page, '?');
    await sees(dialog(page), 'Accept, and move on');
    await press(page, 'a', 'Escape');
    await dialog(page).waitFor({ state: 'detached' });
    await press(page, 'r');
    await activate(page, button(page, 'Rejected 2'));
    await eventually(() => listed(page)).toEqual([second, third]);
  });

  test('takes no decision from a key that is repeated, or pressed before the next row can be seen', async (context) => {
    const page = await open(context, jobHash('docs'));
    const sent = [];
    page.on('request', (request) => request.method() === 'POST' && sent.push(request.postDataJSON()));
    const [first, second] = await reviewFound(page, 'crockery');
    // The key goes down twice at once, and again at every change of the page until the next row is there.
    await page.evaluate((name) => {
      const key = () => document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'a', bubbles: true }));
      const observer = new MutationObserver(() => {
        key();
        if (document.querySelector('h1')?.textContent === name) observer.disconnect();
      });
      observer.observe(document.body, { subtree: true, childList: true, attributes: true });
      key();
      key();
    }, second);
    await ready(page, second);
    await page.locator('main').dispatchEvent('keydown', { key: 'a', repeat: true });
    await press(page, 'r');
    await page.getByRole('searchbox').waitFor();
    expect(sent.map(({ id, decision }) => [id, decision])).toEqual([
      [(await row(first)).id, 'accepted'],
      [(await row(second)).id, 'rejected'],
    ]);
  });

  test('lets a change be dropped by key or click, and an undo gives the choice back', async (context) => {
    const page = await openRow(context, 'lamp');
    const kept = () => page.getByRole('switch').evaluateAll((all) => all.map((one) => one.ariaChecked));
    await page.getByRole('switch', { name: 'Remove “really”' }).click();
    await press(page, 'n', 'x');
    await eventually(kept).toEqual(['false', 'false']);
    await press(page, 'p', 'Space');
    await eventually(kept).toEqual(['true', 'false']);
    await expectAccessible(page);
    // The undo comes while the decision is still being saved.
    const held = latch();
    await page.route('**/api/decide', (route) => held.opened.then(() => route.continue()), { times: 1 });
    await press(page, 'a', 'u');
    held.open();
    await sees(page, 'Took back the decision on lamp');
    await ready(page, 'lamp');
    await activate(page, button(page, 'Accept my version'));
    await sees(page, 'Accepted with edits: lamp');
    expect(await latestOf('lamp')).toMatchObject({ number: 3, text: draftOf('lamp').replace('really ', '') });
  });

  test('checks an edit, keeps it through a reload, and accepts it anyway if asked', async (context) => {
    const page = await openRow(context, 'pen');
    await press(page, 'e');
    await editor(page).fill('An office pen is 13 dollars.');
    await page.reload();
    await ready(page, 'pen');
    await press(page, 'e', 'Escape', 'a');
    await sees(page.getByRole('alert'), /12/);
    expect((await statusOf('pen')).state).toBe('pending');
    await activate(page, button(page, 'Accept anyway'));
    await eventually(() => latestOf('pen')).toMatchObject({
      text: 'An office pen is 13 dollars.',
      failedChecks: [{ check: 'preserve' }],
    });
  });

  test('gives the reason for a conflict, and keeps the edit', async (context) => {
    const page = await openRow(context, 'rug');
    await press(page, 'e');
    await editor(page).fill('An office rug is 12 dollars.');
    // The other reviewer decides while this decision is on its way.
    const overtake = async (route) => {
      await (await row('rug')).reject({ by: 'Omar' });
      await route.continue();
    };
    await page.route('**/api/decide', overtake, { times: 1 });
    await activate(page, button(page, 'Accept my version'));
    await sees(page.getByRole('alert'), /not recorded.*rejected by Omar/);
    await sees(page, 'Rejected by Omar,');
    await slowExpectAccessible(page);
    await activate(page, button(page, 'Accept my version'));
    await eventually(() => latestOf('rug')).toMatchObject({ number: 2, text: 'An office rug is 12 dollars.' });
  });

  test('sends a row back, and tells another reviewer of the new text without swapping it in', async (context) => {
    const [page, other] = await Promise.all([openRow(context, 'sofa'), openRow(context, 'sofa')]);
    await press(other, 'n', 'x');
    await press(page, 's');
    await dialog(page).getByRole('textbox').fill(NOTE);
    await activate(page, button(dialog(page), 'Send back'));
    await sees(page, 'Sent back: sofa');
    await page.goBack();
    await sees(page, 'Back from the model');
    await sees(page.locator('ins'), 'Hello.');

    await sees(other.getByRole('alert'), 'This row has changed');
    expect(await other.getByText('Hello.').count()).toBe(0);
    expect(await button(other, 'Accept my version').isDisabled()).toBe(true);
    await activate(other, button(other, 'Show the latest'));
    await sees(other, 'Your changes were made to an earlier text');
    await activate(other, button(other, 'Discard my changes'));
    await activate(other, button(dialog(other), 'Discard'));
    await sees(other.locator('ins'), 'Hello.');
  });

  test('outlasts its server: it says so, and the edit is there after a restart', async (context) => {
    let server = await startReview({ client });
    context.onTestFinished(() => server.close());
    const page = await openRow(context, 'vase', { url: server.url });
    await press(page, 'e');
    await editor(page).fill('An office vase is 12 dollars.');
    await server.close();
    await button(page, 'Accept my version').click();
    await sees(page, 'Autoreason is not answering');
    server = await startReview({ client, port: Number(new URL(server.url).port) });
    await button(page, 'Accept my version').click();
    await button(page, 'Reload').click();
    await sees(page.locator('ins'), 'An office');
  });

  test('accepts all unflagged rows, having said how many, but none in which a change was dropped', async (context) => {
    const { rows } = await client.queue('docs', { state: 'pending', flag: 'none' });
    const page = await openRow(context, 'stool');
    await page.getByRole('switch', { name: 'Remove “really”' }).click();
    await press(page, 'l');
    await sees(page, 'Your changes are not accepted');
    await activate(page, button(page, 'Accept all unflagged…'));
    await sees(dialog(page), 'It leaves out 1 row');
    await activate(page, button(dialog(page), new RegExp(`^Accept ${rows.length} row`)));
    await sees(page, `Accepted ${rows.length - 1} row`);
    const states = await Promise.all(['vase', 'odd', 'stool'].map(async (name) => (await statusOf(name)).state));
    expect(states).toEqual(['accepted', 'pending', 'pending']);
  });

  test('writes the accepted texts once that is confirmed, and names a file that it left', async (context) => {
    const read = (name) => readFileSync(join(lab.folder, `docs/${name}.md`), 'utf8');
    await (await row('desk')).accept();
    await (await row('cup')).accept();
    lab.write('docs/cup.md', 'Rewritten by hand.\n');
    const page = await open(context, jobHash('docs'));
    await activate(page, button(page, 'Write to files…'));
    await sees(dialog(page), join(lab.folder, 'docs'));
    expect(read('desk')).toContain('really');
    await activate(page, button(dialog(page), 'Write'));
    await sees(dialog(page), /cup\.md.*changed/);
    await slowExpectAccessible(page);
    expect([read('desk'), read('cup')]).toEqual([`${tighten(draftOf('desk', 'furniture'))}\n`, 'Rewritten by hand.\n']);
  });
});

describe('a job', () => {
  slowTest('is followed, paged through, given more budget, paused, guided, resumed and stopped', async (context) => {
    // Each holds one row's call.
    const gates = [latch(), latch(), latch()];
    context.onTestFinished(() => gates.map((gate) => gate.open()));
    const prompts = [];
    const model = await modelFor(async (call) => {
      if (call.draft?.includes('office')) await gates[prompts.push(call.prompt) - 1]?.opened;
      return script(call);
    });
    const input = Array.from({ length: 60 }, (_, n) => ({ id: `part-${n}`, draft: draftOf('part') }));
    const request = { ...ONE_PASS, input, template: 'Tighten it.', model, maxCalls: 500 };
    const batch = await client.startBatch(request, { id: 'live', taskQueue: 'lab', concurrency: 1 });
    const page = await open(context, jobHash('live'));
    await sees(page, '0 of 60 rows');
    await button(page, 'Next page').click();
    await eventually(async () => (await listed(page)).length).toBe(10);
    gates[0].open();
    await sees(page, '1 row to review');

    await page.getByRole('link', { name: 'Jobs' }).click();
    const card = page.getByRole('article', { name: 'live' }).and(page.locator('.card'));
    await sees(card, /Time left(under|about) /);
    await activate(page, button(card, 'Raise budget…'));
    await dialog(page).getByLabel('Model requests').fill('700');
    await press(page, 'Enter');
    await sees(card, /of 700/);
    await activate(page, button(card, 'Pause'));
    await sees(card, 'Paused');
    await activate(page, button(card, 'Guide…'));
    await dialog(page).getByRole('textbox').fill('Use British spelling.');
    await activate(page, button(page, 'Send guidance'));
    await sees(page, 'Your guidance was sent');
    await activate(page, button(card, 'Resume'));
    await sees(card, 'Running');
    gates[1].open();
    await eventually(() => prompts.at(-1)).toContain('Use British spelling.');
    await activate(page, button(card, 'Stop…'));
    await activate(page, button(page, 'Stop the job'));
    await sees(page, 'The job is stopping');
    gates[2].open();
    expect((await batch.result()).stopReason).toBe('stopped');
  });

  slowTest('whose provider is down says that it waits', async (context) => {
    const model = await modelFor(() => ({ status: 500, body: { error: { message: 'Out of order.' } } }));
    const run = await client.start({ task: 'Write.', strategy: 'single', model }, { taskQueue: 'lab' });
    await sees(await open(context, '#/'), /tries again by itself.*Out of order/);
    await run.stop();
  });

  test('that is parked says why, and one that awaits a decision comes first and ends with it', async (context) => {
    const refusal = { status: 401, body: { error: { message: 'Incorrect API key.' } } };
    const parked = await lab.run({ strategy: 'single' }, () => refusal);
    const { handle } = await lab.run({ ...ONE_PASS, draft: draftOf('gate'), approval: true }, script);
    await lab.run({ strategy: 'single' });
    const page = await open(context, '#/');
    await sees(page.getByRole('article', { name: parked.handle.id }), /on hold.*Incorrect API key/);
    const card = page.getByRole('article').first();
    await sees(card, 'Waiting for your decision');
    expect(await card.getByText('Temporal').getAttribute('href')).toContain(handle.id);
    await expectAccessible(page);
    await activate(page, card.getByRole('link', { name: 'Review' }));
    await ready(page);
    await press(page, 'a');
    await sees(page, 'Every row is decided');
    expect(await handle.current()).toMatchObject({ status: 'completed', review: { decision: 'accepted' } });
  });
});

describe('a row', () => {
  const openRun = async (context, request, reply) => {
    const page = await open(context, rowHash((await lab.run(request, reply)).handle.id));
    await ready(page);
    return page;
  };

  test('shows why it won, with each pass a click away', async (context) => {
    const page = await openRun(context, { strategy: 'autoreason', maxPasses: 2 });
    await press(page, '3');
    await sees(page, 'Simulated problem with draft 1');
    await activate(page, page.locator('summary', { hasText: 'Judge 1: the revision, then' }));
    await sees(page, 'Simulated reasoning');
    await sees(page, /The revision · \d points Won/);
    await activate(page, page.locator('summary', { hasText: 'Pass 1' }));
    await sees(page, 'Simulated problem with draft 0');
    await slowExpectAccessible(page);
  });

  test('of a hostile document runs no script and loads nothing, even with no content policy', async (context) => {
    const hostile = [
      '# A *title*',
      '<script>window.ran = 1</script><img src="/leak" onerror="window.ran = 1"><iframe src="/leak"></iframe>',
      '<style>@import "/leak";</style><link rel="stylesheet" href="/leak"><svg onload="window.ran = 1"></svg>',
      '![a picture](/leak) [script](javascript:window.ran=1) [data](data:image/png;base64,AA) [own](/leak)',
      '[safe](https://example.com/ "a\\" onfocus=\\"window.ran=1")',
      `| a |\n|:-:|\n| ${'wide'.repeat(60)} |`,
      '- مرحبا بالعالم',
    ].join('\n\n');
    const request = { strategy: 'autoreason', maxPasses: 1, task: hostile, draft: `${hostile}\n\nIt is really so.` };
    const { handle } = await lab.run(request, (call) => (call.role === 'critic' ? hostile : script(call)));
    await handle.reject({ by: '<img src="/leak">', note: hostile });
    const page = await open(context, rowHash(handle.id), { bypassCSP: true });
    await ready(page);
    const planted = page.locator('main :is(script, img, iframe, style, link, svg, [onfocus])');
    for (const [key, sign] of [
      ['1', '.changes'],
      ['4', '.history'],
      ['3', '.why .prose'],
      ['2', '.formatted'],
    ]) {
      await press(page, key);
      await page.locator(sign).waitFor();
      expect(await planted.count()).toBe(0);
    }
    const result = page.locator('.prose').last();
    expect(await result.locator('a').evaluateAll((all) => all.map(({ href }) => href))).toEqual([
      'https://example.com/',
    ]);
    expect(await result.locator('h3 em').textContent()).toBe('title');
    expect(await result.locator('li').evaluate((item) => getComputedStyle(item).direction)).toBe('rtl');
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    await expectAccessible(page);
  });

  test('of JSON is shown by field, and a field’s change can be dropped', async (context) => {
    const request = { ...ONE_PASS, draft: '{"name":"Lamp","price":12}' };
    const { handle } = await lab.run(request, () => tagged('{"name":"Desk lamp","price":14}'));
    const page = await open(context, rowHash(handle.id));
    await page.locator('.block', { hasText: 'price' }).getByRole('switch').click();
    await button(page, 'Accept my version').click();
    await eventually(async () => (await handle.current()).text).toBe('{"name":"Desk lamp","price":12}');
  });

  slowTest('with emphasis nested thousands deep can still be read formatted', async (context) => {
    const draft = `${'*a '.repeat(5000)}really deep${' a*'.repeat(5000)}`;
    const page = await openRun(context, { ...ONE_PASS, draft }, script);
    await press(page, '2');
    await sees(page.locator('.formatted'), 'deep');
  });

  slowTest('of a rubric shows its scores and issues', async (context) => {
    const page = await openRun(context, { strategy: 'self-refine', rubric: { clarity: 'Clear.' }, maxPasses: 1 });
    await press(page, '3');
    await sees(page, 'Clarity: 4 of 5');
    await sees(page, 'Simulated fix');
  });

  slowTest('of a megabyte in sections is folded, opens in parts, and explains each section', async (context) => {
    const paragraph = (n) =>
      `Rule ${n} is ${n % 10 === 5 ? 'really ' : ''}about ${'the office and its desks, '.repeat(9)}and no more.`;
    const section = (s) =>
      [`# Part ${s}`, ...Array.from({ length: 100 }, (_, n) => paragraph(s * 100 + n))].join('\n\n');
    const draft = Array.from({ length: 38 }, (_, s) => section(s)).join('\n\n');
    const request = { ...ONE_PASS, task: 'Tighten it.', draft, bySection: true, sectionSize: 30_000 };
    const page = await openRun(
      context,
      request,
      editing((text) => text.replaceAll('really ', '')),
    );
    await sees(page, '380 changes');
    expect(await page.getByText('Rule 10 is').count()).toBe(0);
    await button(page, 'Show 7 unchanged passages').first().click();
    await sees(page, 'Rule 10 is');
    const shown = await page.getByRole('switch').count();
    await button(page, 'Show more of this text').click();
    await eventually(() => page.getByRole('switch').count()).toBeGreaterThan(shown);
    await press(page, '2');
    await page.getByRole('heading', { name: 'Part 1', exact: true }).first().waitFor();
    await press(page, '3');
    await page.getByText('Section 2:').click();
    await sees(page, 'Pass 1');
  });
});
