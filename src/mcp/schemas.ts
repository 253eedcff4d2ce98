// What callers may say, and what they hear. No input names a command, a path, an address or a key.

import { z } from 'zod';
import { TASK_KINDS } from '../core/advice/advisor.js';
import { TIERS } from '../core/advice/model-tiers.js';
import { STATUSES } from '../core/job/record.js';
import { budgetSchema } from '../core/settings/budget.js';
import { SETTINGS } from '../core/settings/table.js';
import { count, name } from '../core/settings/values.js';
import { AUTO, DEFAULT_STRATEGY } from '../strategies/built-in.js';
import { reason } from '../strategies/reason/reason.js';
import { BUILT_IN_REGISTRY, type Registry } from '../strategies/registry.js';

/** Well under the 60 s after which clients give up. */
const MOST_WAIT_SECONDS = 40;

const { task, draft, reference, scope, maxWords, rubric, judges, seed } = BUILT_IN_REGISTRY.schemas.request.shape;

const starting = {
  requestKey: name
    .optional()
    .describe('Any text unique to this request. A repeat with the same key gives the same run, and starts nothing.'),
  model: name.optional().describe("For every role: NAME or PROVIDER:NAME. Default: the server's."),
  ...budgetSchema.shape,
};

export function refineInput(registry: Registry) {
  const strategies = [...registry.choices('text'), AUTO];
  return z.strictObject({
    task,
    draft,
    reference,
    strategy: z.enum(strategies).optional().describe(`The method. Default: the server's, or else ${DEFAULT_STRATEGY}.`),
    scope,
    maxWords: maxWords.describe('The most words that the result may have. Code checks it.'),
    rubric,
    maxPasses: registry.schemas.settings.shape.maxPasses,
    judges,
    seed,
    ...starting,
  });
}

export function reasonInput(verifiers: string[]) {
  return z.strictObject({
    task: task.describe('The problem to solve.'),
    verifier: z
      .enum(verifiers)
      .optional()
      .describe(`What checks each hypothesis. Default: the server's, or else ${SETTINGS.verifier.default}.`),
    maxHops: count(1, 1000).optional().describe(`Cap on hops. Default: ${reason.maxPasses}.`),
    ...starting,
  });
}

export const runInput = z.strictObject({ id: z.string().max(200).describe('As refine or reason gave it.') });

export const resultInput = runInput.extend({
  waitSeconds: z
    .number()
    .min(0)
    .max(MOST_WAIT_SECONDS)
    .default(20)
    .describe('How long to wait for the run to end. With 0, the best so far comes at once.'),
});

export const adviseInput = z
  .strictObject({
    tier: z.enum(TIERS).describe('How strong the author model is. Default: looked up by `model`.'),
    model: name.describe("The author model. Default: the server's."),
    kind: z.enum(TASK_KINDS).describe(`The kind of task. Default: ${SETTINGS.kind.defaultText}.`),
    verifiable: z.boolean().describe('A program can tell a right answer from a wrong one.'),
    solvedFirstTry: z.boolean().describe('The model gets such tasks right at once.'),
    constrained: z.boolean().describe('The task fixes its facts, deliverable, structure or changes.'),
    rubric: z.boolean().describe('The task has named criteria.'),
    maxCalls: count(1).describe('The model calls that you can afford.'),
  })
  .partial();

const choice = z.object({ strategy: z.string(), reason: z.string() });

export const adviceOutput = choice.extend({
  calls: z.object({ min: z.number(), max: z.number() }).describe('Model calls of a typical run.'),
  tier: z.enum(TIERS).optional(),
  judges: z.string().optional().describe('Which model should judge.'),
  alternative: choice.optional(),
});

export const statusOutput = z.object({
  id: z.string(),
  strategy: z.string(),
  status: z.enum(STATUSES).describe("A parked run waits for the server's operator to fix something."),
  stopReason: z.string().nullable().describe('Why it ended, such as converged, verified, budget or stopped.'),
  passes: z.array(
    z.object({
      pass: z.number(),
      winner: z.string().optional(),
      scores: z.record(z.string(), z.number()).optional(),
      total: z.number().optional(),
      outcome: z.string().optional(),
    }),
  ),
  usage: z.object({
    calls: z.number(),
    inputTokens: z.number().nullable(),
    outputTokens: z.number().nullable(),
    cost: z.number().nullable().describe('US dollars; null if a price is unknown.'),
  }),
  warnings: z.array(z.object({ code: z.string(), message: z.string() })),
  parked: z.object({ message: z.string() }).optional(),
  error: z.string().optional(),
});

export const resultOutput = statusOutput.extend({
  text: z.string().nullable().describe('The best text so far. For reason, the verified answer or null.'),
  review: z
    .object({ decision: z.string(), by: z.string(), at: z.string(), note: z.string().optional() })
    .optional()
    .describe("A person's latest decision. A text that is rejected, or that awaits approval, is null."),
  failedChecks: z
    .array(z.object({ check: z.string(), message: z.string() }))
    .optional()
    .describe('The checks that the text fails.'),
  trace: z
    .object({
      task: z.string(),
      hops: z.array(
        z.object({
          hop_id: z.number(),
          hypothesis: z.string(),
          evidence: z.string(),
          status: z.enum(['SUCCESS', 'FAILED', 'INCONCLUSIVE']),
        }),
      ),
      final_solution: z.string().nullable(),
      total_tokens_consumed: z.number(),
    })
    .optional()
    .describe('For reason: each hypothesis, with what the verifier said.'),
});

/** A plain call gets the status. A call made as a task gets the result, so the schema admits both. */
export const startOutput = resultOutput.partial({ text: true }).extend({
  repeated: z.boolean().optional().describe('True if the request key was known, and nothing was started.'),
});
