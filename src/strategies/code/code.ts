// It imports only what a strategy of your own can, and a test builds it outside the package.
import {
  assertTestsRunnable,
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
  'program.functions':
    'The program is loaded as a module, and test code then uses what it defines at its top level. Include its imports and every helper, also those that the task gives. Loading it must not read input or exit.',
};

const CASES_SHOWN = 5;
const FAILURES_SHOWN = 3;
const TEST_CHARS_SHOWN = 4000;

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
    return stepOf({ latest: first, best: first });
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
    return stepOf({ latest, best, analysis }, state.analysis === undefined ? analysis : undefined);
  },
};

function needs(spec: RunSpec): Needs {
  const hasCases = spec.tests?.visible?.length || spec.tests?.hidden?.length;
  return { sandbox: true, interpreters: hasCases ? [languageIn(spec)] : [] };
}

function assertRunnable(spec: RunSpec): void {
  const { tests = {} } = spec;
  if (!tests.visible?.length && tests.command === undefined) {
    throw new InputError(
      'The code strategy has no test to run. Give --test COMMAND, or cases or test code under "tests.visible" in the task file.',
    );
  }
  assertTestsRunnable(tests, languageIn(spec));
}

export function writeFirstProgram(context: Context): Promise<string> {
  return write(context, 'first try', render(context.spec, 'program', { tests: visibleTests(context.spec) }));
}

function write(context: Context, step: string, prompt: string, asLongAs?: string): Promise<string> {
  const language = languageIn(context.spec);
  return context.ask({ role: 'author', step, prompt, form: { name: 'program', language }, asLongAs });
}

function visibleTests(spec: RunSpec): string {
  const { visible = [], hidden } = spec.tests ?? {};
  const isCalled = typeof visible === 'string' || typeof hidden === 'string';
  const calling = isCalled ? `${phrase(spec, 'program.functions')}\n\n` : '';
  if (typeof visible === 'string') return calling + optional('tests', opening(visible.trim()));
  const cases = visible
    .filter((each) => JSON.stringify(each).length <= TEST_CHARS_SHOWN)
    .slice(0, CASES_SHOWN)
    .map(({ stdin = '', stdout }) =>
      optional('test', `${quoted('stdin', `${stdin}`)}\n${quoted('stdout', `${stdout}`)}`),
    );
  return calling + (visible.length > 0 ? `${phrase(spec, 'program.streams')}\n\n` : '') + cases.join('');
}

/** As many whole lines as a prompt shows. */
function opening(text: string): string {
  if (text.length <= TEST_CHARS_SHOWN) return text;
  return `${text.slice(0, text.lastIndexOf('\n', TEST_CHARS_SHOWN) + 1)}…`;
}

async function tested(context: Context, name: string, text: string): Promise<Attempt> {
  const { visible = [], hidden = [], tolerance, command } = context.spec.tests ?? {};
  const program = { text, language: languageIn(context.spec), tolerance };
  context.keep({ text, failures: [{ check: 'tests', message: 'The run ended before it was tested.' }] });
  const faults = await context.useTool(
    testProgram,
    [{ ...program, cases: [visible].flat(), command }],
    `tests of ${name}`,
  );
  const hiddenFaults =
    hidden.length > 0 &&
    (await context.useTool(testProgram, [{ ...program, cases: [hidden].flat() }], `hidden tests of ${name}`));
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

function stepOf(state: State, newAnalysis?: string): Step<State> {
  const { latest, best } = state;
  const { name, visible, hidden } = best;
  const notes = [
    { title: 'Analysis', text: newAnalysis ?? '' },
    { title: 'Failures', text: latest.report },
    { title: 'Hidden tests', text: latest.hidden ? `${share(latest.hidden)} pass.` : '' },
  ];
  return {
    state,
    best: draftOf(best),
    output: { attempt: name, visible, hidden },
    warnings: overfitting(best),
    summary: { outcome: `${share(latest.visible)} tests pass` },
    detail: { candidates: [{ name: latest.name, ...draftOf(latest) }], notes: notes.filter(({ text }) => text) },
    stop: passes(latest) ? 'verified' : undefined,
  };
}

function overfitting({ visible, hidden }: Attempt): Warning[] {
  if (!hidden || hidden.passed / hidden.total >= visible.passed / visible.total) return [];
  return [
    {
      code: 'overfitting',
      message: `The program passes ${share(visible)} visible tests but only ${share(hidden)} hidden ones, so it may be overfitting. Add visible tests, or state the missing rule in the task.`,
    },
  ];
}

function share({ passed, total }: Score): string {
  return `${passed} of ${total}`;
}
