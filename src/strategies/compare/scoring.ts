import { addUsage, type Usage } from '../../core/budget/usage.js';
import type { CheckFailure } from '../../core/checks/schema.js';
import type { Entry, TaskOutcome } from '../../core/compare/comparison.js';
import { ANSWER_UNDECIDED } from '../../core/job/warnings.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { settingOf } from '../../core/settings/settings.js';
import { countWords } from '../../core/text/words.js';
import { feedbackQuestion, totalOf } from '../shared/feedback.js';
import { convenePanel } from '../shared/panel.js';
import type { Context } from '../strategy.js';
import { matchAnswer } from '../tools.js';
import { panelBias, unusedSettings } from './arm-warnings.js';
import type { Contender } from './contender.js';
import { failedTests } from './programs.js';

/** A known answer or a test says what is right. A check of length or wording does not, so the panel still sits. */
function isSettledByCode({ answer, tests, checks }: RunSpec): boolean {
  return answer !== undefined || Boolean(tests || checks.commands?.length || checks.functions?.length);
}

/** Scores the contenders' results: by code where it can, by a fresh blind panel, and by the rubric if there is one. */
export async function score(context: Context, contenders: Contender[], firstDraft: Usage): Promise<TaskOutcome> {
  const { spec } = context;
  const hasCode = isSettledByCode(spec) || Object.values(spec.checks).some(Boolean);
  const twinsOf = (text: string): Contender[] => contenders.filter(({ best }) => best.text.trim() === text.trim());
  const testFailures = new Map<string, CheckFailure[]>();
  for (const { strategy, best } of contenders) {
    const key = best.text.trim();
    if (!testFailures.has(key)) testFailures.set(key, await failedTests(context, best.text, strategy));
  }
  const isRight = await Promise.all(
    contenders.map(
      ({ strategy, best, stopReason }) =>
        spec.answer === undefined ||
        context.useTool(matchAnswer, [best.text, spec.answer, spec.task, stopReason], `answer of ${strategy}`),
    ),
  );
  if (isRight.includes(null)) context.warn(ANSWER_UNDECIDED);
  const entries = contenders.map(
    ({ strategy, best: { text }, next, usage, firstUsage = firstDraft, stopReason = 'done' }, index): Entry => {
      const twins = twinsOf(text);
      // Identical texts share their failures, whichever strategy found them.
      const found = twins.find(({ best }) => best.failures.length > 0)?.best.failures ?? [];
      const tested = testFailures.get(text.trim()) ?? [];
      const failures = [...tested, ...found.filter(({ check }) => !spec.tests || check !== 'tests')];
      return {
        strategy,
        text,
        failures,
        stopReason,
        passes: Math.max(0, next - 1),
        words: countWords(text),
        usage: addUsage(firstUsage, usage),
        judgedAs: twins[0]?.strategy ?? strategy,
        ...(hasCode && { passed: isRight[index] === true && failures.length === 0 }),
      };
    },
  );

  const candidates = entries.flatMap(({ strategy, judgedAs, text }) =>
    strategy === judgedAs ? { name: strategy, text } : [],
  );
  const seats = isSettledByCode(spec) ? 0 : settingOf(spec, 'evaluators');
  if (seats > 0) context.warn(panelBias(spec));
  context.warn(unusedSettings(spec, contenders));
  const judges = await convenePanel(context, candidates, { role: 'evaluator', seats });
  const totals = await Promise.all(
    (spec.rubric ? candidates : []).map(async ({ name, text }) => {
      const question = feedbackQuestion(spec, text, `rubric score of ${name}`);
      return [name, totalOf(await context.ask({ ...question, role: 'evaluator' }))] as const;
    }),
  );
  const rubricTotals = new Map(totals);
  return {
    entries: entries.map((entry) => ({ ...entry, rubricTotal: rubricTotals.get(entry.judgedAs) })),
    seats,
    judges,
  };
}
