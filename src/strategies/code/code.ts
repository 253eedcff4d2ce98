// It imports only what a strategy of your own can, and a test builds it outside the package.
import {
  CASE_RUNNERS,
  type CandidateRecord,
  type CheckFailure,
  type Context,
  draftOf,
  excerpt,
  InputError,
  languageOf,
  type Needs,
  optional,
  passes,
  phrase,
  quoted,
  type RunSpec,
  render,
  type Step,
  type Strategy,
  settingOf,
  settingsNamed,
  testProgram,
  type Warning,
} from '../authoring.js';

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
  'program.streams': 'The program reads standard input and writes standard output.',
};

const CASES_SHOWN = 5;
const FAILURES_SHOWN = 3;

export const languageIn = (spec: RunSpec): string => languageOf({ info: settingOf(spec, 'language') });

/** A first try; if it fails, one structured analysis, and revisions that start from it. */
export const code: Strategy<State> = {
  name: 'code',
  output: 'program',
  settings: settingsNamed('tests', 'language'),
  roles: () => ['author'],
  needs,
  maxPasses: 4,
  prompts: PROMPTS,
  passes: () => ({ least: 0, likely: 1 }),
  assertRunnable,

  async start(context) {
    assertRunnable(context.spec);
    const first = await tested(context, 'first try', context.spec.draft ?? (await writeFirstProgram(context)));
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

function needs(spec: RunSpec): Needs {
  const hasCases = spec.tests?.visible?.length || spec.tests?.hidden?.length;
  return { sandbox: true, interpreters: hasCases ? [languageIn(spec)] : [] };
}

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

export function writeFirstProgram(context: Context): Promise<string> {
  return write(context, 'first try', render(context.spec, 'program', { tests: visibleTests(context.spec) }));
}

function write(context: Context, step: string, prompt: string, asLongAs?: string): Promise<string> {
  const language = languageIn(context.spec);
  return context.ask({ role: 'author', step, prompt, form: { name: 'program', language }, asLongAs });
}

function visibleTests(spec: RunSpec): string {
  const { tests = {} } = spec;
  const cases = (tests.visible ?? [])
    .filter((each) => JSON.stringify(each).length <= 4000)
    .slice(0, CASES_SHOWN)
    .map(({ stdin = '', stdout }) =>
      optional('test', `${quoted('stdin', `${stdin}`)}\n${quoted('stdout', `${stdout}`)}`),
    );
  return (tests.visible?.length ? `${phrase(spec, 'program.streams')}\n\n` : '') + cases.join('');
}

async function tested(context: Context, name: string, text: string): Promise<Attempt> {
  const { visible = [], hidden = [], command } = context.spec.tests ?? {};
  const program = { text, language: languageIn(context.spec) };
  context.keep({ text, failures: [{ check: 'tests', message: 'The run ended before it was tested.' }] });
  const faults = await context.useTool(testProgram, [{ ...program, cases: visible, command }], `tests of ${name}`);
  const hiddenFaults =
    hidden.length > 0 &&
    (await context.useTool(testProgram, [{ ...program, cases: hidden }], `hidden tests of ${name}`));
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
