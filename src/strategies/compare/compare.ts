import { NO_USAGE, type Usage } from '../../core/budget/usage.js';
import { describeEntry } from '../../core/compare/comparison.js';
import { describePass } from '../../core/display/labels.js';
import type { Draft } from '../../core/job/record.js';
import type { RunRequest } from '../../core/settings/settings.js';
import { settingsNamed } from '../../core/settings/table.js';
import { code } from '../code/code.js';
import { FEEDBACK_PROMPTS } from '../shared/feedback.js';
import type { Context, Step, Strategy } from '../strategy.js';
import { advance, type Contender } from './contender.js';
import { sharedDraft } from './first-draft.js';
import { forecastComparison } from './forecast.js';
import { assertScorable, extractProgram } from './programs.js';
import { score } from './scoring.js';
import { contenderSettings, contenderSpec, contendersOf } from './spec.js';

export const COMPARE = 'compare';

interface State {
  first: Draft;
  firstUsage: Usage;
  /** Those that have begun. All but the last have stopped. */
  contenders: Contender[];
  /** The run's usage when the last step ended. A step that is resumed is thus charged for all its calls. */
  mark: Usage;
}

/**
 * One task of a comparison: a first draft, each strategy's passes from it in turn, and then the scoring.
 * Each is a pass of the one run, which has no text until its last: a line of scores for each strategy.
 */
export function comparison(strategyNamed: (name: string) => Strategy): Strategy<State> {
  const members = (request: RunRequest): Strategy[] => contendersOf(request, strategyNamed);
  return {
    name: COMPARE,
    output: 'comparison',
    settings: { ...settingsNamed('strategies', 'perStrategy', 'sameTokens', 'answer', 'evaluators'), ...code.settings },
    roles: (request) => ['author', ...members(request).flatMap((one) => one.roles(request)), 'evaluator'],
    needs: (spec) => (spec.tests && code.needs?.(spec)) ?? {},
    tools: [extractProgram],
    // `freeze` counts the steps that the contenders can take.
    maxPasses: 0,
    prompts: { ...code.prompts, ...FEEDBACK_PROMPTS },
    composite: {
      members,
      freeze: (request, spec, known) => contenderSettings(members(request), request, spec, known),
      forecast: (spec, simulate) => forecastComparison(spec, members(spec), simulate),
    },

    assertRunnable(spec) {
      assertScorable(spec);
      // Each contender is handed a first draft, whether or not the task has one.
      for (const one of members(spec)) one.assertRunnable?.({ draft: spec.task, ...contenderSpec(spec, one) });
    },

    async start(context) {
      const first = await sharedDraft(context);
      const usage = context.usage();
      return {
        state: { first, firstUsage: usage, contenders: [], mark: usage },
        best: null,
        detail: { candidates: [{ name: 'first draft', ...first }] },
      };
    },

    async pass(context, state) {
      const stopped = state.contenders.filter(({ stopReason }) => stopReason);
      const name = context.spec.strategies?.[stopped.length];
      if (name === undefined) return conclude(context, state);

      const before = state.contenders[stopped.length] ?? {
        strategy: name,
        next: 0,
        best: state.first,
        usage: NO_USAGE,
      };
      const { contender, summary, detail } = await advance(context, strategyNamed(name), before, state.mark);
      const happened =
        summary || before.next > 0 ? describePass({ pass: before.next, ...summary }) : 'takes the first draft';
      return {
        state: { ...state, contenders: [...stopped, contender], mark: context.usage() },
        best: null,
        summary: { outcome: `${name}, ${before.next > 0 ? `its pass ${before.next}` : 'its start'}: ${happened}` },
        detail,
      };
    },
  };
}

async function conclude(context: Context, state: State): Promise<Step<State>> {
  const output = await score(context, state.contenders, state.firstUsage);
  const lines = output.entries.map((entry) => `${entry.strategy}: ${describeEntry(output, entry)}`);
  return {
    state,
    best: { text: lines.join('\n'), failures: [] },
    output,
    summary: { outcome: 'the results are scored' },
    detail: { judges: output.judges },
    stop: 'done',
  };
}
