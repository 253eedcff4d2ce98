import type { CheckFailure } from '../../core/checks/schema.js';
import { InputError } from '../../core/errors.js';
import type { CandidateRecord } from '../../core/job/record.js';
import type { Warning } from '../../core/job/warnings.js';
import { languageOf } from '../../core/replies/fences.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { CASE_RUNNERS } from '../../core/settings/tests.js';
import { excerpt, quoted } from '../../core/text/quoting.js';
import { draftOf, passes } from '../shared/drafting.js';
import { optional, render } from '../shared/prompting.js';
import type { Context, Step, Strategy } from '../strategy.js';

interface Score {
  passed: number;
  total: number;
}

interface Attempt extends CandidateRecord {
  visible: Score;
  hidden?: Score;
  /** How the first failing tests went, for a prompt. */
  report: string;
}

interface State {
  latest: Attempt;
  best: Attempt;
  analysis?: string;
}

const PROMPTS = {
  program: `{{task}}

{{tests}}Write a program that does this for every valid input, not only for those shown.`,
  analysis: `{{task}}

{{tests}}The program below fails its tests. Write no code yet. Analyse it under five headings: The problem (what is really asked), The approach (what this program does), Why it failed, Alternatives, and Edge cases.

{{program}}

{{failures}}`,
  reprogram: `{{task}}

{{tests}}The program below fails its tests. Write it again from the analysis, with another approach if that is what it calls for. Mend the cause, and make no special case of a test.

{{analysis}}

{{program}}

{{failures}}`,
};

const CASES_SHOWN = 5;
const FAILURES_SHOWN = 3;

const languageIn = (spec: RunSpec): string => languageOf({ info: spec.language ?? 'python' });

/** A first try; if it fails, one structured analysis, and revisions that start from it. */
export const code: Strategy<State> = {
  name: 'code',
  roles: () => ['author'],
  maxPasses: 4,
  prompts: PROMPTS,
  passes: () => ({ least: 0, likely: 1 }),
  assertRunnable,

  async start(context) {
    const { spec } = context;
    assertRunnable(spec);
    const prompt = render(spec, 'program', { tests: visibleTests(spec) });
    const first = await tested(context, 'first try', spec.draft ?? (await write(context, 'first try', prompt)));
    return stepOf(context, { latest: first, best: first });
  },

  async pass(context, state) {
    const { spec, ask } = context;
    const shown = {
      tests: visibleTests(spec),
      program: quoted('program', state.latest.text),
      failures: quoted('failures', state.latest.report),
    };
    const analysis =
      state.analysis ??
      (await ask({
        role: 'author',
        step: 'analysis',
        prompt: render(spec, 'analysis', shown),
        form: { name: 'text' },
      }));
    const name = `revision ${context.pass}`;
    const prompt = render(spec, 'reprogram', { ...shown, analysis: quoted('analysis', analysis) });
    const latest = await tested(context, name, await write(context, name, prompt, state.latest.text));
    const best = passes(latest) || latest.failures.length < state.best.failures.length ? latest : state.best;
    return stepOf(context, { latest, best, analysis }, state.analysis === undefined ? analysis : undefined);
  },
};

function assertRunnable(spec: RunSpec): void {
  const { visible = [], hidden = [], command } = spec.tests ?? {};
  if (visible.length === 0 && command === undefined) {
    throw new InputError(
      'The code strategy has no test to run. Give --test COMMAND, or cases under "tests.visible" in the task file.',
    );
  }
  if (visible.length + hidden.length > 0 && !CASE_RUNNERS.has(languageIn(spec))) {
    throw new InputError(`Cases can be run in python or javascript only. Test ${spec.language} with --test COMMAND.`);
  }
}

function write(context: Context, step: string, prompt: string, asLongAs?: string): Promise<string> {
  const language = languageIn(context.spec);
  return context.ask({ role: 'author', step, prompt, form: { name: 'program', language }, asLongAs });
}

function visibleTests({ tests = {} }: RunSpec): string {
  const cases = (tests.visible ?? [])
    .filter((each) => JSON.stringify(each).length <= 4000)
    .slice(0, CASES_SHOWN)
    .map(({ stdin = '', stdout }) =>
      optional('test', `${quoted('stdin', `${stdin}`)}\n${quoted('stdout', `${stdout}`)}`),
    );
  return (
    (tests.visible?.length ? 'The program reads standard input and writes standard output.\n\n' : '') + cases.join('')
  );
}

async function tested(context: Context, name: string, text: string): Promise<Attempt> {
  const { visible = [], hidden = [], command } = context.spec.tests ?? {};
  const program = { text, language: languageIn(context.spec) };
  context.keep({ text, failures: [{ check: 'tests', message: 'The run ended before it was tested.' }] });
  const faults = await context.test({ ...program, cases: visible, command }, name);
  const hiddenFaults = hidden.length > 0 && (await context.test({ ...program, cases: hidden }, `${name}, hidden`));
  const broken = await context.check(text, name);
  const failed = faults.filter((fault) => fault !== null);
  const failures = failed.map((fault): CheckFailure => ({ check: 'tests', message: excerpt(fault, 200) }));
  return {
    name,
    text,
    failures: [...failures, ...broken],
    visible: scoreOf(faults),
    ...(hiddenFaults && { hidden: scoreOf(hiddenFaults) }),
    report: [...failed.slice(0, FAILURES_SHOWN), ...broken.map(({ message }) => message)].join('\n\n'),
  };
}

function scoreOf(faults: (string | null)[]): Score {
  return { passed: faults.filter((fault) => fault === null).length, total: faults.length };
}

function stepOf(context: Context, state: State, newAnalysis?: string): Step<State> {
  const { latest, best } = state;
  const { name, visible, hidden } = best;
  // A warning cannot be taken back, so it waits for the attempt that will be the result.
  if (passes(best) || context.pass >= context.spec.maxPasses) context.warn(overfitting(best));
  const notes = [
    { title: 'Analysis', text: newAnalysis ?? '' },
    { title: 'Failures', text: latest.report },
    { title: 'Hidden tests', text: latest.hidden ? `${share(latest.hidden)} pass.` : '' },
  ];
  return {
    state,
    best: draftOf(best),
    output: { attempt: name, visible, hidden },
    summary: { outcome: `${share(latest.visible)} tests pass` },
    detail: { candidates: [{ name: latest.name, ...draftOf(latest) }], notes: notes.filter(({ text }) => text) },
    stop: passes(latest) ? 'verified' : undefined,
  };
}

function overfitting({ visible, hidden }: Attempt): Warning | null {
  if (!hidden || hidden.passed / hidden.total >= visible.passed / visible.total) return null;
  return {
    code: 'overfitting',
    message: `The program passes ${share(visible)} visible tests but only ${share(hidden)} hidden ones, so it may be overfitting. Add visible cases, or state the missing rule in the task.`,
  };
}

function share({ passed, total }: Score): string {
  return `${passed} of ${total}`;
}
