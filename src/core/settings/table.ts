// The settings of a run. Each default stands here and nowhere else, but for those that a strategy declares itself.
import { z } from 'zod';
import { TASK_KINDS } from '../advice/advisor.js';
import { TIERS } from '../advice/model-tiers.js';
import { checksSchema } from '../checks/schema.js';
import { tagSchema } from '../job/tags.js';
import { MAX_TEXT_BYTES } from '../limits.js';
import { armsSetting } from './arms-setting.js';
import { examplesSchema, rubricSchema } from './rubric.js';
import type { SettingsTable } from './setting.js';
import { testsSchema } from './tests.js';
import { count, duration, name, text } from './values.js';

export const ROLES = ['author', 'critic', 'synthesizer', 'judge', 'checker', 'evaluator'] as const;

export const SERVICE_TIERS = ['standard', 'flex', 'batch'] as const;
export type ServiceTier = (typeof SERVICE_TIERS)[number];

export const LONG_FORM_TOKENS = 8192;
/** Self-Refine's default threshold, which is scaled to the rubric's highest total. */
export const THRESHOLD = { points: 19, outOf: 20 };

const temperature = z.number().min(0).max(2);
const prompts = z.record(z.string(), text);
const maxPasses = count(0, 1000);
const reasks = count(0, 10);
const model = { schema: name, placeholder: '<name>', group: 'models' } as const;
const panel = { ...model, schema: z.union([name, z.array(name).min(1)]) };

const scopeSchema = z
  .strictObject({
    facts: z.array(text).describe('The only facts that the document may state.'),
    deliverable: text.describe('What is to be made, such as "a 500-word pitch".'),
    structure: text.describe('The parts that it must have.'),
    changes: z.array(text).describe('The only changes that may be made to the draft.'),
  })
  .partial();

export const MODEL_SETTINGS = {
  model: { ...model, description: 'The model of every role, as NAME, PROVIDER:NAME or local.' },
  authorModel: { ...model, description: 'Writes first drafts and revisions.' },
  criticModel: { ...model, description: 'Lists problems and gives rubric feedback.' },
  synthesizerModel: { ...model, description: 'Merges the incumbent and its revision.' },
  judgeModel: { ...panel, description: 'Ranks candidates. Several make a mixed panel, dealt to the seats in turn.' },
  checkerModel: {
    ...model,
    description: 'Checks claims against the given facts.',
    defaultText: "the first judge's model",
  },
  evaluatorModel: {
    ...panel,
    description: 'Sits on the fresh panel of `evaluate` and `compare`.',
    defaultText: "the judges' models",
  },
  fallbackModel: {
    ...panel,
    description:
      "Takes a call when the role's model is down, out of credit or refuses the content. Several are tried in order.",
  },
} satisfies SettingsTable;

export const BUDGET_SETTINGS = {
  maxCalls: { schema: count(1), group: 'budget', description: 'Cap on model calls, re-asks included.' },
  maxTotalTokens: { schema: count(1), group: 'budget', description: 'Cap on input and output tokens together.' },
  maxCost: {
    schema: z.number().positive(),
    group: 'budget',
    placeholder: '<dollars>',
    description: 'Cap on cost, in US dollars. Every model needs a known price.',
  },
  maxTime: {
    schema: duration,
    group: 'budget',
    placeholder: '<duration>',
    description: 'Cap on wall-clock time, such as 20m or 8h. Time spent paused or parked counts.',
  },
} satisfies SettingsTable;

const PLAIN_SETTINGS = {
  strategy: { schema: name, placeholder: '<name>', description: 'The method.' },
  preset: {
    schema: name,
    placeholder: '<name>',
    description: 'Take the settings of a bundled task file. `edit` is the safe way to improve a document.',
  },
  tier: {
    schema: z.enum(TIERS),
    placeholder: '<tier>',
    description: 'For the strategy auto: how strong the author is.',
    defaultText: 'looked up by its name',
  },
  kind: {
    schema: z.enum(TASK_KINDS),
    placeholder: '<kind>',
    description: 'For the strategy auto: the kind of task.',
    defaultText: TASK_KINDS[0],
  },
  verifiable: {
    schema: z.boolean(),
    description: 'For the strategy auto: tests can judge the task.',
    defaultText: 'whether it has tests',
  },
  ...MODEL_SETTINGS,
  ...BUDGET_SETTINGS,
  tag: {
    schema: tagSchema,
    group: 'job',
    placeholder: '<key=value>',
    description: 'A label by which to find the job and add up its cost. In a file or a program it may be a map.',
  },
  seed: { schema: z.int(), group: 'calls', description: 'Fixes every shuffle.', default: 0 },
  maxPasses: { schema: maxPasses, description: 'Cap on passes.' },
  judges: {
    schema: count(1, 99),
    description: 'Seats on the panel. The default grows to one seat for each judge model.',
    default: 3,
  },
  convergence: {
    schema: count(1),
    placeholder: '<k>',
    description: 'Stop when the incumbent wins this many passes in a row.',
    default: 2,
  },
  margin: {
    schema: count(0),
    placeholder: '<points>',
    description: 'Points by which a challenger must beat the incumbent.',
    default: 1,
  },
  thrifty: { schema: z.boolean(), description: 'Ask a further judge only while the winner can still change.' },
  stopOnDrift: {
    schema: z.boolean(),
    description: 'Stop at the drift warning. It wrongly flags some runs that would converge.',
  },
  temperature: { schema: temperature, group: 'calls', description: 'For every role but the judges.', default: 0.8 },
  judgeTemperature: {
    schema: temperature,
    group: 'calls',
    description: 'For judges, evaluators and the claim checker.',
    default: 0.3,
  },
  maxTokens: {
    schema: count(1),
    group: 'calls',
    description: 'Cap on one reply. It grows where the draft needs more.',
    default: 4096,
  },
  longForm: {
    schema: z.boolean(),
    group: 'calls',
    description: `Make the default cap on a reply ${LONG_FORM_TOKENS}.`,
  },
  reasoningEffort: {
    schema: z.union([name, z.partialRecord(z.enum(ROLES), name)]),
    group: 'calls',
    placeholder: '<level>',
    description:
      'Sent to the provider as given, such as low or high. In a file it may be a map, with a level for each role.',
  },
  serviceTier: {
    schema: z.enum(SERVICE_TIERS),
    group: 'calls',
    placeholder: '<tier>',
    description:
      "How calls are bought. `flex` and `batch` cost half: one waits for the provider's spare capacity, and the other for its Batch API.",
    default: 'standard',
  },
  finishBy: {
    schema: duration,
    group: 'calls',
    placeholder: '<duration>',
    description: 'With `flex` or `batch`: calls move to `standard` as far as is needed to end within this time.',
  },
  reasks: { schema: reasks, group: 'calls', description: 'Times to ask again after an unusable reply.', default: 3 },
  prompts: { schema: prompts, description: 'Replacements for prompts, by name. In a file, each is a path.' },
  scope: { schema: scopeSchema, description: 'What bounds the task. Every role sees it.' },
  maxWords: { schema: count(1), description: 'The most words that the result may have. Short for `checks.maxWords`.' },
  checks: { schema: checksSchema, description: 'What code requires of the result.' },
  repairs: {
    schema: count(0, 10),
    description: 'Times that a challenger which fails a check is sent back.',
    default: 2,
  },
  showOriginal: {
    schema: z.boolean(),
    description: 'Show the given draft to the critic and the judges, and to an author who must repair a revision.',
  },
  approval: {
    schema: z.boolean(),
    description: "Wait, with the status awaiting-review, until a person accepts or rejects the run's result.",
  },
  bySection: { schema: z.boolean(), description: 'Refine a draft of up to 2 MB in sections, split at its headings.' },
  sectionSize: {
    schema: count(100, MAX_TEXT_BYTES),
    placeholder: '<bytes>',
    description: 'The size to which `bySection` packs a section.',
    default: 8000,
  },
  rubric: { schema: rubricSchema, description: 'Criteria, each with its definition of a 5.' },
  threshold: {
    schema: z.number().positive(),
    placeholder: '<total>',
    description: 'Rubric total at which self-refine stops.',
    defaultText: `${THRESHOLD.points} of ${THRESHOLD.outOf}, scaled`,
  },
  examples: { schema: examplesSchema, description: 'Few-shot examples for the draft, feedback and refine steps.' },
  samples: { schema: count(2, 20), description: 'Drafts that best-of-n writes.', default: 5 },
  chooseBy: {
    schema: z.enum(['panel', 'rubric']),
    placeholder: '<way>',
    description: 'How best-of-n chooses.',
    defaultText: 'rubric if one is given, else panel',
  },
  verifier: {
    schema: name,
    placeholder: '<name>',
    description: 'For reason: a built-in verifier, such as javascript, or one that the config declares.',
    default: 'python_interpreter',
  },
  tests: { schema: testsSchema, description: 'For code: what the program must pass. Each test has ten seconds.' },
  language: {
    schema: z.string().regex(/^\w[\w+#-]{0,30}$/, 'Give one word, such as python'),
    placeholder: '<name>',
    description: 'For code: the language of the program.',
    default: 'python',
  },
  strategies: {
    schema: z.array(name).min(2).max(10),
    group: 'comparison',
    placeholder: '<a,b,c>',
    description: 'The strategies that `compare` runs on each task.',
  },
  perStrategy: {
    schema: z.record(z.string(), z.strictObject({ maxPasses, reasks, prompts }).partial()),
    description: 'For `compare`: settings that hold for one strategy alone, by its name. Prompts are text, not paths.',
  },
  sameTokens: {
    schema: count(1),
    group: 'comparison',
    description: 'For `compare`: the most tokens that each strategy may use on one task.',
  },
  answer: {
    schema: text,
    group: 'comparison',
    placeholder: '<text>',
    description:
      'For `compare`: the right answer, by which code scores the results. No model sees it. A table has it as a column.',
  },
  evaluate: { schema: z.boolean(), description: 'Have a fresh panel rank the result against the first draft.' },
  evaluators: { schema: count(1, 99), description: 'Seats on that fresh panel.', default: 7 },
} satisfies SettingsTable;

export const SETTINGS = { ...PLAIN_SETTINGS, arms: armsSetting(PLAIN_SETTINGS) } satisfies SettingsTable;

export type SettingName = keyof typeof SETTINGS;

/** Those of the table's settings that a strategy reads, for its `settings`. */
export function settingsNamed(...names: SettingName[]): SettingsTable {
  return Object.fromEntries(names.map((one) => [one, { ...SETTINGS[one], shared: true }]));
}
