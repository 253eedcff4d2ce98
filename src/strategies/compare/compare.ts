import { NO_USAGE, type Usage } from '../../core/budget/usage.js';
import { COMPARE, describeEntry } from '../../core/compare/comparison.js';
import { type Draft, describePass } from '../../core/job/record.js';
import { code } from '../code/code.js';
import { FEEDBACK_PROMPT } from '../self-refine/prompts.js';
import { checked, firstDraft } from '../shared/drafting.js';
import type { Context, Step, Strategy } from '../strategy.js';
import { advance, type Contender } from './contender.js';
import { firstProgram } from './programs.js';
import { score } from './scoring.js';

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
  return {
    name: COMPARE,
    roles: (request) => [
      'author',
      ...(request.strategies ?? []).flatMap((name) => strategyNamed(name).roles(request)),
      'evaluator',
    ],
    // resolveSpec counts the steps that the strategies can take.
    maxPasses: 0,
    prompts: { ...code.prompts, feedback: FEEDBACK_PROMPT },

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

export async function sharedDraft(run: Context): Promise<Draft> {
  const context = { ...run, keep: () => {} };
  const program = run.spec.tests && (await firstProgram(context));
  return program === undefined ? firstDraft(context) : checked(context, program, 'first draft');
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
