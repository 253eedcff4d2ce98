import { NO_USAGE, type Usage, usageSince } from '../../core/budget/usage.js';
import { describeEntry } from '../../core/compare/comparison.js';
import { describePass } from '../../core/display/labels.js';
import type { Draft } from '../../core/job/record.js';
import type { RunRequest } from '../../core/settings/settings.js';
import { settingsNamed } from '../../core/settings/table.js';
import { code } from '../code/code.js';
import { FEEDBACK_PROMPTS } from '../shared/feedback.js';
import type { Context, Step, Strategy } from '../strategy.js';
import { forArm } from './arms.js';
import { advance, type Contender, draftingContext } from './contender.js';
import { drafterFor, type FirstDraft, writeFirstDraft } from './first-draft.js';
import { forecastComparison } from './forecast.js';
import { assertScorable, extractProgram } from './programs.js';
import { score } from './scoring.js';
import { type Side, sideSettings, sideSpec, sidesOf } from './spec.js';

export const COMPARE = 'compare';

interface State {
  /** The first side's first draft, which others may share. */
  first: Draft;
  firstUsage: Usage;
  /** Those of later arms that write their own, by the arm's name. */
  ownDrafts?: [name: string, draft: FirstDraft][];
  /** Those that have begun. All but the last have stopped. */
  contenders: Contender[];
  /** The run's usage when the last step ended. A step that is resumed is thus charged for all its calls. */
  mark: Usage;
}

/**
 * One task of a comparison: a first draft, each side's passes from it in turn, and then the scoring.
 * Each is a pass of the one run, which has no text until its last: a line of scores for each side.
 */
export function comparison(strategyNamed: (name: string) => Strategy): Strategy<State> {
  const sides = (request: RunRequest): Side[] => sidesOf(request, strategyNamed);
  const members = (request: RunRequest): Strategy[] => sides(request).map(({ strategy }) => strategy);
  return {
    name: COMPARE,
    output: 'comparison',
    settings: {
      ...settingsNamed('strategies', 'arms', 'perStrategy', 'sameTokens', 'answer', 'evaluators'),
      ...code.settings,
    },
    roles: (request) => (request.arms ? ['evaluator'] : ['author', 'evaluator']),
    needs: (spec) => (spec.tests && code.needs?.(spec)) ?? {},
    tools: [extractProgram],
    // `freeze` counts the steps that the sides can take.
    maxPasses: 0,
    prompts: { ...code.prompts, ...FEEDBACK_PROMPTS },
    composite: {
      members,
      parts: (spec) => sides(spec).map((side) => ({ strategy: side.strategy, spec: sideSpec(spec, side) })),
      freeze: (freezing) => sideSettings(sides(freezing.request), freezing),
      forecast: (spec, simulate) => forecastComparison(spec, sides(spec), simulate),
    },

    assertRunnable(spec) {
      assertScorable(spec);
      for (const side of sides(spec)) {
        // Each side is handed a first draft, whether or not the task has one.
        const check = (): void => side.strategy.assertRunnable?.({ draft: spec.task, ...sideSpec(spec, side) });
        if (spec.arms) forArm(side.name, check);
        else check();
      }
    },

    async start(context) {
      const first = await writeFirstDraft(draftingContext(context, sides(context.spec)[0] as Side));
      const usage = context.usage();
      return {
        state: { first, firstUsage: usage, contenders: [], mark: usage },
        best: null,
        detail: { candidates: [{ name: 'first draft', ...first }] },
      };
    },

    async pass(context, state) {
      const all = sides(context.spec);
      const stopped = state.contenders.filter(({ stopReason }) => stopReason);
      const side = all[stopped.length];
      if (side === undefined) return conclude(context, state);

      const drafter = drafterFor(context.spec, all, side);
      const before = state.contenders[stopped.length] ?? entering(side, drafter === all[0], drafter, state);
      if (!before) return writeOwnDraft(context, drafter, state);
      const { contender, summary, detail } = await advance(context, side, before, state.mark);
      const happened =
        summary || before.next > 0 ? describePass({ pass: before.next, ...summary }) : 'takes the first draft';
      return {
        state: { ...state, contenders: [...stopped, contender], mark: context.usage() },
        best: null,
        summary: {
          outcome: `${side.name}, ${before.next > 0 ? `its pass ${before.next}` : 'its start'}: ${happened}`,
        },
        detail,
      };
    },
  };
}

/** A side as it begins. Undefined if its first draft has yet to be written. */
function entering({ name }: Side, sharesFirst: boolean, drafter: Side, state: State): Contender | undefined {
  const fresh = { strategy: name, next: 0, best: state.first, usage: NO_USAGE };
  if (sharesFirst) return fresh;
  const [, own] = state.ownDrafts?.find(([writer]) => writer === drafter.name) ?? [];
  return own && { ...fresh, best: own.draft, firstUsage: own.usage };
}

async function writeOwnDraft(context: Context, side: Side, state: State): Promise<Step<State>> {
  const draft = await writeFirstDraft(draftingContext(context, side));
  const mark = context.usage();
  const own = { draft, usage: usageSince(state.mark, mark) };
  return {
    state: { ...state, ownDrafts: [...(state.ownDrafts ?? []), [side.name, own]], mark },
    best: null,
    summary: { outcome: `${side.name} writes its own first draft` },
    detail: { candidates: [{ name: 'first draft', ...draft }] },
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
