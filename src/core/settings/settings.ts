import { z } from 'zod';
import { TASK_KINDS } from '../advice/advisor.js';
import { TIERS } from '../advice/model-tiers.js';
import { checksSchema } from '../checks/schema.js';
import { budgetSchema, priceSchema } from './budget.js';
import { comparingShape } from './comparing.js';
import { modelsSchema, withModels } from './models.js';
import { examplesSchema, rubricSchema } from './rubric.js';
import { testsSchema } from './tests.js';
import { count, name, text } from './values.js';

const temperature = z.number().min(0).max(2);

const scopeSchema = z
  .strictObject({
    facts: z.array(text).describe('The only facts that the document may state.'),
    deliverable: text.describe('What is to be made, such as "a 500-word pitch".'),
    structure: text.describe('The parts that it must have.'),
    changes: z.array(text).describe('The only changes that may be made to the draft.'),
  })
  .partial();

/** What a config file, a task file, a flag and the library can all set. */
export const settingsSchema = z
  .strictObject({
    strategy: name.describe('The method. Default: autoreason.'),
    tier: z.enum(TIERS).describe('For the strategy auto: how strong the author is. Default: looked up by its name.'),
    kind: z.enum(TASK_KINDS).describe('For the strategy auto: the kind of task. Default: open.'),
    verifiable: z.boolean().describe('For the strategy auto: tests can judge the task. Default: whether it has tests.'),
    ...modelsSchema.shape,
    ...budgetSchema.shape,
    seed: z.int().describe('Fixes every shuffle. Default: 0.'),
    maxPasses: count(0, 1000).describe(
      'Cap on passes. Default: 25; 3 for self-refine; 15 for the baselines; 4 for code; 8 for reason; 12 for debug.',
    ),
    judges: count(1, 99).describe('Seats on the panel. Default: 3, or one for each judge model if there are more.'),
    convergence: count(1).describe('Stop when the incumbent wins this many passes in a row. Default: 2.'),
    margin: count(0).describe('Points by which a challenger must beat the incumbent. Default: 1.'),
    thrifty: z.boolean().describe('Ask a further judge only while the winner can still change.'),
    stopOnDrift: z.boolean().describe('Stop at the drift warning. It wrongly flags some runs that would converge.'),
    temperature: temperature.describe('For every role but the judges. Default: 0.8.'),
    judgeTemperature: temperature.describe('For judges, evaluators and the claim checker. Default: 0.3.'),
    maxTokens: count(1).describe('Cap on one reply. It grows where the draft needs more. Default: 4096.'),
    longForm: z.boolean().describe('Make the default of `maxTokens` 8192.'),
    reasks: count(0, 10).describe('Times to ask again after an unusable reply. Default: 3; 2 for rubric feedback.'),
    prompts: z.record(z.string(), text).describe('Replacements for prompts, by name. In a file, each is a path.'),
    scope: scopeSchema.describe('What bounds the task. Every role sees it.'),
    maxWords: count(1).describe('Short for `checks.maxWords`.'),
    checks: checksSchema.describe('What code requires of the result.'),
    repairs: count(0, 10).describe('Times that a challenger which fails a check is sent back. Default: 2.'),
    rubric: rubricSchema.describe('Criteria, each with its definition of a 5.'),
    threshold: z.number().positive().describe('Rubric total at which self-refine stops. Default: 19 of 20, scaled.'),
    examples: examplesSchema.describe('Few-shot examples for the draft, feedback and refine steps.'),
    samples: count(2, 20).describe('Drafts that best-of-n writes. Default: 5.'),
    chooseBy: z
      .enum(['panel', 'rubric'])
      .describe('How best-of-n chooses. Default: rubric if one is given, else panel.'),
    verifier: name.describe('For reason: a verifier that the worker has. Default: python_interpreter.'),
    tests: testsSchema.describe('For code: what the program must pass. Each test has ten seconds.'),
    language: z
      .string()
      .regex(/^\w[\w+#-]{0,30}$/, 'Give one word, such as python')
      .describe('For code. Default: python.'),
    ...comparingShape,
    evaluate: z.boolean().describe('Have a fresh panel rank the result against the first draft.'),
    evaluators: count(1, 99).describe('Seats on that fresh panel. Default: 7.'),
  })
  .partial();

export type Settings = z.infer<typeof settingsSchema>;

export const requestSchema = settingsSchema.extend({
  task: text.describe('What the models are asked to do.'),
  draft: text.optional().describe('A document to start from.'),
  reference: text.optional().describe('Ground truth, which only the critic sees.'),
});

export type RunRequest = z.infer<typeof requestSchema>;

/** A request with its defaults, prompts and prices frozen, so that a later release replays it unchanged. */
export const specSchema = requestSchema
  .required({
    strategy: true,
    seed: true,
    maxPasses: true,
    judges: true,
    convergence: true,
    margin: true,
    temperature: true,
    judgeTemperature: true,
    maxTokens: true,
    reasks: true,
    prompts: true,
    checks: true,
    repairs: true,
  })
  .extend({ prices: z.record(z.string(), priceSchema) });

export type RunSpec = z.infer<typeof specSchema>;

/** Later layers win. Checks and prompts merge key by key. */
export function mergeSettings<T extends Settings>(...layers: [...Settings[], T]): T {
  let merged: Settings = {};
  for (const layer of layers) {
    const { maxWords, ...given }: Settings = withoutUndefined(layer);
    const checks = { ...merged.checks, ...given.checks, ...(maxWords !== undefined && { maxWords }) };
    const prompts = { ...merged.prompts, ...given.prompts };
    merged = withModels(merged, given);
    if (Object.keys(checks).length > 0) merged.checks = checks;
    if (Object.keys(prompts).length > 0) merged.prompts = prompts;
  }
  return merged as T;
}

export function withoutUndefined<T extends object>(object: T): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as T;
}
