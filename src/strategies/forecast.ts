import type { Estimate, Forecast } from '../core/budget/forecast.js';
import { addUsage, costOf, NO_USAGE, type Usage } from '../core/budget/usage.js';
import { InputError } from '../core/errors.js';
import { byteLength, estimateTokens } from '../core/limits.js';
import type { Answer, Form, FormName } from '../core/replies/forms.js';
import { instructionFor } from '../core/replies/instructions.js';
import { modelOf } from '../core/settings/models.js';
import type { RunSpec } from '../core/settings/settings.js';
import { assertIsQuestion, assertIsStep } from './misuse.js';
import { evaluate } from './shared/evaluate.js';
import type { Context, Question, Strategy } from './strategy.js';
import { SAMPLE_NOTE, toolMethods } from './tools.js';

/** Assumed sizes, in bytes: a document where the task sets no length, and a critique or a judge's reasoning. */
const DOCUMENT_BYTES = 5000;
const COMMENT_BYTES = 3000;
const BYTES_PER_WORD = 7;

/** The calls, tokens and cost that a run may take. It calls no model. */
export function forecast(spec: RunSpec, strategy: Strategy): Promise<Forecast> {
  return strategy.composite?.forecast(spec, simulate) ?? simulate(spec, strategy);
}

/** Runs the start and two passes on filler text, so that the real prompts are counted. */
async function simulate(spec: RunSpec, strategy: Strategy): Promise<Forecast> {
  const dryRun = async <T>(pass: number, work: (context: Context) => Promise<T>): Promise<[T, Usage, number]> => {
    const context = simulatedContext(spec, pass);
    return [await work(context), context.usage(), context.waits()];
  };
  const [first, start, startWaits] = await dryRun(0, (context) => strategy.start(context));
  assertIsStep(strategy, first);
  const [second, pass] = await dryRun(1, (context) => strategy.pass(context, first.state));
  // A first pass may do once what later ones build on, as the analysis of `code` does.
  const [, later, perPass] = await dryRun(2, (context) => strategy.pass(context, second.state));
  const [, evaluation, evaluationWaits] = await dryRun(2, async (context) => {
    if (spec.evaluate) await evaluate(context, first.best?.text ?? '', `${second.best?.text}.`);
  });

  const estimate = (wanted: number): Estimate => {
    const passes = Math.min(wanted, spec.maxPasses);
    return {
      passes,
      ...Array.from({ length: passes }, (_, index) => (index > 0 && later.calls < pass.calls ? later : pass)).reduce(
        addUsage,
        addUsage(start, evaluation),
      ),
    };
  };
  const { least, likely } = strategy.passes?.(spec) ?? { least: spec.maxPasses, likely: spec.maxPasses };
  const ends = { least: estimate(least), likely: estimate(Math.max(least, likely)), most: estimate(spec.maxPasses) };
  const waitsOf = ({ passes }: Estimate): number => startWaits + passes * perPass + evaluationWaits;
  const waits = { perPass, likely: waitsOf(ends.likely), most: waitsOf(ends.most) };
  return { strategy: spec.strategy, ...ends, waits };
}

function simulatedContext(spec: RunSpec, pass: number): Context & { waits(): number } {
  let usage = NO_USAGE;
  let waits = 0;
  let underWay = 0;
  const documentBytes = spec.checks.maxWords
    ? spec.checks.maxWords * BYTES_PER_WORD
    : spec.draft === undefined
      ? DOCUMENT_BYTES
      : byteLength(spec.draft);
  const ask = async <Name extends FormName>(question: Question<Name>): Promise<Answer<Name>> => {
    assertIsQuestion(question);
    const form = question.form as Form;
    const answer = filler(form, `${pass}.${usage.calls} `.padEnd(documentBytes, 'text '));
    const used = {
      inputTokens: estimateTokens(question.prompt + instructionFor(spec.prompts, form, false)),
      outputTokens: estimateTokens(JSON.stringify(answer)),
    };
    const price = spec.prices[modelOf(spec, question.role, question.seat)];
    usage = addUsage(usage, { calls: 1, ...used, cost: costOf(used, price) });
    // Calls that are asked before any of them is answered share a wait.
    if (underWay++ === 0) waits++;
    await Promise.resolve();
    underWay--;
    return answer as Answer<Name>;
  };
  return {
    spec: { ...spec, thrifty: false },
    pass,
    ask,
    tryAsk: ask,
    check: async () => [],
    ...toolMethods(async (tool, args) => {
      const standIn = tool.simulate ?? tool.run;
      if (!standIn) throw new InputError(`The tool ${tool.name} cannot be forecast. Give it a \`simulate\` method.`);
      return standIn(...args);
    }),
    tokenReserves: async ({ reasks = spec.reasks }) => Array.from({ length: 1 + reasks }, () => 0),
    shuffle: (items) => [...items],
    keep: () => {},
    keepOutput: () => {},
    warn: () => {},
    guidanceCount: () => 0,
    usage: () => usage,
    waits: () => waits,
  };
}

function filler(form: Form, document: string): Answer {
  const comment = ''.padEnd(COMMENT_BYTES, 'note ');
  switch (form.name) {
    case 'text':
      return comment;
    case 'document':
      return { text: document };
    case 'ballot':
      return { ranking: form.labels, reasoning: comment };
    case 'feedback':
      return {
        scores: Object.fromEntries(form.criteria.map((name) => [name, 3])),
        issues: form.criteria.map((criterion) => ({ criterion, quote: 'text', fix: comment.slice(0, 200) })),
      };
    case 'claims':
      return { unsupported: [] };
    case 'program':
      return document;
    case 'step':
      return { hypothesis: SAMPLE_NOTE, block: { info: form.languages[0] ?? '', text: SAMPLE_NOTE } };
  }
}
