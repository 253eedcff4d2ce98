import { expect, test } from 'vitest';
import { latch, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();
const sample = ({ role, index }) =>
  role === 'author' ? `<document>\n${`Sample ${index}.`.padEnd(110_000, ' Filler.')}\n</document>` : undefined;

slowTest('a pass of 20 samples of 110 KB ends, with the samples in its calls', async () => {
  const { result, handle } = await lab.run({ strategy: 'best-of-n', samples: 20, chooseBy: 'rubric' }, sample);
  expect(result).toMatchObject({ status: 'completed', stopReason: 'done', text: expect.stringMatching(/^Sample 0\./) });
  expect(result.warnings.map(({ code }) => code)).toContain('detail-left-out');
  expect((await handle.record()).calls.filter(({ result: { reply } }) => reply.length > 110_000)).toHaveLength(20);
});

test('a panel that cannot be shown them all fails clearly', async () => {
  const { result } = await lab.run({ strategy: 'best-of-n', samples: 20 }, sample);
  expect(result).toMatchObject({ status: 'failed', error: expect.stringMatching(/past the limit.*fewer candidates/) });
});

slowTest('checks of large samples that arrive together take turns', async () => {
  const together = latch();
  const request = { strategy: 'best-of-n', samples: 20, chooseBy: 'rubric', checks: { noNewFigures: true } };
  const { result } = await lab.run(
    { ...request, reference: 'Facts.'.padEnd(20_000, ' More.'), task: 'Write.'.padEnd(130_000, ' Long.') },
    async (call) => {
      if (call.index === 19) together.open();
      if (call.index > 0) await together.opened;
      return sample(call);
    },
  );
  expect(result).toMatchObject({ status: 'completed', stopReason: 'done' });
});

test('three lines and a marker never replace a 65 KB draft', async () => {
  const paragraphs = Array.from(
    { length: 1200 },
    (_, index) => `Rule ${index} really applies to every locker on this floor.`,
  );
  const draft = `# Rules\n\n${paragraphs.join('\n\n')}`;
  const edited = draft.replaceAll('really ', '');
  const replies = [`# Rules\n\n${paragraphs[0]}\n[... rest of the document unchanged ...]`, edited];
  const { result, calls } = await lab.run(
    { draft, strategy: 'improve', maxPasses: 1 },
    ({ index }) => `<document>\n${replies[index]}\n</document>`,
  );
  expect(draft.length).toBeGreaterThan(65_000);
  expect([result.text, calls.length]).toEqual([edited, 2]);
  expect(calls[1].prompt).toContain('write every part out in full');
});
