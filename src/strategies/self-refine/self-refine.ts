import { fingerprint, oscillation, rubberStamp } from '../../core/advice/diagnostics.js';
import type { Draft, StopReason } from '../../core/job/record.js';
import type { Feedback } from '../../core/settings/rubric.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { settingsNamed, THRESHOLD } from '../../core/settings/table.js';
import { quoted } from '../../core/text/quoting.js';
import { checked, closest, draftOf, firstDraft, isDamaged, passes, unwrapped } from '../shared/drafting.js';
import { askFeedback, FEEDBACK_PROMPTS, listIssues, rubricOf, totalOf } from '../shared/feedback.js';
import { briefWithOriginal, optional, render } from '../shared/prompting.js';
import type { Context, Step, Strategy } from '../strategy.js';

interface Round extends Draft {
  /** Null if the draft could not be scored. */
  total: number | null;
  /** The model's issues, and one for each failed check. */
  issues: Feedback['issues'];
}

interface State {
  current: Round;
  best: Round;
  /** The rounds before the current one, which the editor sees. */
  history: Round[];
  /** Of every draft so far. */
  fingerprints: number[];
  /** How much guidance the critic had when it scored the current draft. */
  guidanceCount: number;
}

const ROUNDS_SHOWN = 2;

const REFINE_PROMPT = `{{task}}

Act as an editor of the draft below. Fix each listed issue. Keep every passage that no issue touches, add no claim beyond what a fix needs, and do not bring back a fault from an earlier round.

{{examples}}{{history}}{{draft}}

{{issues}}`;

/** Self-Refine: one model drafts, scores the draft against a rubric, and edits it. */
export const selfRefine: Strategy<State> = {
  name: 'self-refine',
  settings: settingsNamed('rubric', 'threshold', 'examples'),
  roles: () => ['author', 'critic'],
  maxPasses: 3,
  reasks: 2,
  prompts: { ...FEEDBACK_PROMPTS, refine: REFINE_PROMPT },
  callsPerPass: () => 2,
  passes: () => ({ least: 0, likely: 2 }),

  async start(context) {
    return assess(context, await firstDraft(context, ['critic']), null);
  },

  async pass(context, state) {
    // The user's guidance is about the best draft, so a damaged revision is dropped and the best is scored again.
    if (isDamaged(state.current, context.spec.checks) && context.guidanceCount() > state.guidanceCount)
      return assess(context, state.best, state);
    // Only a run that was extended or guided after it stopped has nothing to fix, and it needs a fresh look.
    if (state.current.issues.length === 0) return assess(context, state.current, state);

    const text = unwrapped(await refine(context, state), context.spec.checks);
    const seenAt = state.fingerprints.lastIndexOf(fingerprint(text));
    if (seenAt === -1) return assess(context, await checked(context, text, 'refinement'), state);
    context.warn(oscillation([...state.fingerprints, fingerprint(text)]));
    const stop = seenAt === state.fingerprints.length - 1 ? 'unchanged' : 'oscillation';
    return { state, best: draftOf(state.best), summary: { outcome: stop }, stop };
  },
};

async function refine({ spec, ask }: Context, { current, history }: State): Promise<string> {
  const round = (text: string, issues: Feedback['issues']): string =>
    `${quoted('text', text)}\n${quoted('its_issues', listIssues(spec, issues))}`;
  const examples = spec.examples?.refine?.map(({ draft, issues, revision }) =>
    optional('example', `${round(draft, issues)}\n${quoted('document', revision)}`),
  );
  const prompt = render(spec, 'refine', {
    ...(!passes(current) && { task: briefWithOriginal(spec, current.text) }),
    examples: examples?.join('') ?? '',
    history: history.map(({ text, issues }) => optional('earlier_round', round(text, issues))).join(''),
    draft: quoted('draft', current.text),
    issues: quoted('issues', listIssues(spec, current.issues)),
  });
  const { text } = await ask({
    role: 'author',
    step: 'refine',
    prompt,
    form: { name: 'document' },
    asLongAs: current.text,
    followedBy: ['critic'],
  });
  return text;
}

async function assess(context: Context, draft: Draft, before: State | null): Promise<Step<State>> {
  const guidanceCount = context.guidanceCount();
  const feedback = await askFeedback(context, draft.text);
  const fromChecks = draft.failures.map(({ check, message, quote = '' }) => ({
    criterion: check,
    quote,
    fix: message,
  }));
  const current = {
    ...draftOf(draft),
    total: feedback && totalOf(feedback),
    issues: [...fromChecks, ...(feedback?.issues ?? [])],
  };
  const state = {
    current,
    best: before ? better(context.spec, current, before, guidanceCount) : current,
    history: before
      ? [...before.history, before.current].filter(({ text }) => text !== draft.text).slice(-ROUNDS_SHOWN)
      : [],
    fingerprints: [...(before?.fingerprints ?? []), fingerprint(draft.text)],
    guidanceCount,
  };
  const step = { state, best: draftOf(state.best), detail: { candidates: [{ name: 'draft', ...draftOf(draft) }] } };
  if (!feedback) {
    context.warn({
      code: 'unreadable-feedback',
      message:
        'The critic gave no readable feedback, so the best draft so far is returned. Try a stronger --critic-model.',
    });
    return { ...step, summary: { outcome: 'not scored' }, stop: 'unreadable-feedback' };
  }
  context.warn(
    rubberStamp({ round: state.fingerprints.length, issues: feedback.issues.length, failedChecks: fromChecks.length }),
  );
  return {
    ...step,
    summary: { scores: feedback.scores, total: totalOf(feedback) },
    detail: { ...step.detail, feedback },
    stop: stopReason(context.spec, current),
  };
}

/** Checks come before scores, and the earlier draft wins a tie. A score from before new guidance no longer counts. */
function better(spec: RunSpec, current: Round, before: State, guidanceCount: number): Round {
  const best = guidanceCount === before.guidanceCount ? before.best : { ...before.best, total: null };
  return closest([best, current], spec.checks).reduce((a, b) => ((b.total ?? 0) > (a.total ?? 0) ? b : a));
}

function stopReason(spec: RunSpec, round: Round): StopReason | undefined {
  if (!passes(round)) return undefined;
  const threshold = spec.threshold ?? (Object.keys(rubricOf(spec)).length * 5 * THRESHOLD.points) / THRESHOLD.outOf;
  if ((round.total ?? 0) >= threshold) return 'threshold';
  return round.issues.length === 0 ? 'no-issues' : undefined;
}
