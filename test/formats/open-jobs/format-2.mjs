// The scenarios of format 1, and one for each kind of job that came with format 2.
// The committed fixtures were recorded from these, so do not change one.
import * as earlier from './format-1.mjs';

const TASK = 'Edit this notice.';
const BY = { by: 'reviewer' };
const rows = (count) =>
  Array.from({ length: count }, (_, row) => ({ id: `r${row + 1}`, task: `${TASK} Row ${row + 1}.` }));
const section = (name) =>
  `## ${name}\n\nThe ${name} desk closes on Friday at 12. See [the map](map.md) for the way to the nearest one.\n`;
const reworded = ({ role, draft }) =>
  role === 'author' ? `<document>${draft.replace('closes', 'shuts')}</document>` : undefined;

export const FILES = {
  ...earlier.FILES,
  'pages/north.md': section('north'),
  'pages/south/index.md': section('south'),
};

export const CONFIG = {
  ...earlier.CONFIG,
  prices: { ...earlier.CONFIG.prices, flex: { input: 2, output: 8 }, 'shop:batch-tier': { input: 2, output: 8 } },
};

/** A scenario with no `hold` runs until it stands still, and `steer` then follows. */
export const SCENARIOS = {
  ...earlier.SCENARIOS,
  approval: {
    request: { task: TASK, strategy: 'single', approval: true, tag: { team: 'docs' } },
    goOn: (job) => job.accept({ ...BY, text: 'The office shuts on Friday.' }),
  },
  sections: {
    request: {
      task: TASK,
      draft: ['north', 'south', 'west'].map(section).join('\n'),
      strategy: 'conservative',
      maxPasses: 1,
      preset: 'edit',
      bySection: true,
      sectionSize: 120,
    },
    concurrency: 1,
    reply: reworded,
    hold: ({ draft }) => draft.includes('south'),
  },
  folder: {
    command: ['batch', 'pages', '--recursive', '--preset', 'edit', '--strategy', 'improve', '--max-passes', '1'],
    reply: reworded,
  },
  reviewed: {
    batch: { input: rows(3), strategy: 'single', tag: ['team=docs'] },
    async steer(_, __, client) {
      const [first, second, third] = await Promise.all([1, 2, 3].map((row) => client.get(`reviewed/${row}`)));
      await first.accept({ ...BY, text: 'An edit.' });
      await second.reject({ ...BY, note: 'Too short.' });
      await third.sendBack({ ...BY, note: 'Be warmer.' });
      await third.result();
    },
  },
  arms: {
    batch: {
      input: rows(2),
      strategy: 'compare',
      arms: { cool: { strategy: 'single', temperature: 0 }, revised: { strategy: 'improve', maxPasses: 1 } },
      evaluators: 1,
    },
    concurrency: 1,
    hold: ({ prompt, role }) => prompt.includes('Row 2') && role === 'judge',
  },
  flex: {
    batch: { input: rows(3), strategy: 'improve', maxPasses: 1, serviceTier: 'flex', maxCost: 1 },
    concurrency: 1,
    hold: ({ prompt, draft }) => prompt.includes('Row 2') && draft !== undefined,
  },
  'batch-tier': {
    batch: { input: rows(2), model: 'shop:batch-tier', serviceTier: 'batch', maxPasses: 1, thrifty: true, maxCost: 5 },
  },
};
