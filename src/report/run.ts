import type { TaskOutcome } from '../core/compare/comparison.js';
import type { RunRecord } from '../core/job/export.js';
import { type CallRecord, type Evaluation, isFinished } from '../core/job/record.js';
import { formatDuration } from '../core/text/duration.js';
import { excerpt } from '../core/text/quoting.js';
import { countWords } from '../core/text/words.js';
import { BUILT_IN_REGISTRY } from '../strategies/registry.js';
import type { OutputKind } from '../strategies/strategy.js';
import { outcomeView } from './comparison.js';
import { decisionsView } from './decisions.js';
import { wordDiff } from './diff.js';
import { type Content, html } from './html.js';
import { type Page, page } from './page.js';
import {
  aside,
  counted,
  facts,
  failedChecks,
  fold,
  interventions,
  notice,
  settings,
  text,
  usageFacts,
  whole,
} from './parts.js';
import { callsView, judgesView, passView } from './pass.js';
import { progressView } from './progress.js';
import { hopsIn, hopsView, outputView } from './reasoning.js';

const STOP_REASONS = new Map([
  ['converged', 'The judges kept preferring the text to every further revision.'],
  ['max-passes', 'It reached its cap, and more work might still change the result.'],
  ['budget', 'The budget ran out, so this is the best that it had by then.'],
  ['stopped', 'Someone stopped it, so this is the best that it had by then.'],
  ['threshold', 'The rubric score reached the threshold.'],
  ['no-issues', 'The critic found nothing more to fix.'],
  ['unchanged', 'The last revision changed nothing.'],
  ['oscillation', 'The revisions began to undo each other.'],
  ['unreadable-feedback', 'The critic gave no readable feedback, so this is the best draft until then.'],
  ['drift', 'The text kept changing without settling.'],
  ['done', 'The strategy took all its steps.'],
  ['verified', 'A program checked the result, and it passed.'],
  ['steps-checked', 'The checks passed, but code cannot compare the argument with their results.'],
]);

type Run = RunRecord & { outputKind: OutputKind };

export function runReport(
  record: RunRecord,
  outputKind: OutputKind = BUILT_IN_REGISTRY.outputOf(record.strategy),
): string {
  const run = { ...record, outputKind };
  const { spec, usage, stopReason, evaluation } = run;
  const hops = hopsIn(run.output);
  const isDocument = !hops && run.outputKind !== 'comparison';
  const first = isDocument ? (run.passes.find(({ pass }) => pass === 0)?.text ?? null) : null;
  const words = [first, run.text].flatMap((one) => (one === null || !isDocument ? [] : whole(countWords(one))));
  return page({
    job: run,
    kind: run.outputKind === 'comparison' ? 'Task' : 'Run',
    headline: headline(run, first),
    summary: [
      stopReason && html`<p class="lead">${STOP_REASONS.get(stopReason) ?? `It stopped as “${stopReason}”.`}</p>`,
      aside(`Task: ${excerpt(spec.task, 200)}`),
      facts([
        ['Strategy', run.strategy],
        ['Words', words.join(' → ') || undefined],
        ...usageFacts(usage, spec),
        ['Time', formatDuration(Date.parse(run.updatedAt) - Date.parse(run.startedAt))],
      ]),
      failedChecks(run.failedChecks),
      evaluation?.better !== 'first' &&
        evaluation &&
        notice(evaluation.better === 'result' ? 'good' : 'warn', 'Second opinion.', opinion(evaluation)),
    ],
    sections: [
      ...results(run, first),
      ['Decisions', decisionsView(run.decisions ?? [])],
      ['Second opinion', evaluation?.judges.length ? evaluationView(run, evaluation) : null],
      ['Interventions', interventions(run.events, true)],
      run.sections ? ['Sections', run.sections.map(sectionView)] : ['Every pass', passesView(run)],
      [
        'Input',
        [
          text(spec.task),
          spec.reference && fold('Ground truth, which only the critic saw', text(spec.reference)),
          settings(spec),
        ],
      ],
    ],
  });
}

function results(run: Run, first: string | null): Page['sections'] {
  if (run.outputKind === 'comparison') return [['Results', run.output ? outcomeView(run.output as TaskOutcome) : null]];
  const hops = hopsIn(run.output);
  const face = ['program', 'patch'].includes(run.outputKind) ? 'code' : 'prose';
  return [
    [isFinished(run.status) ? 'Result' : 'Best so far', run.text !== null && text(run.text, face)],
    hops ? ['Hops', hopsView(hops)] : ['Progress', !run.sections && progressView(run)],
    ['Changes', first !== null && run.text !== null && run.passes.length > 1 && wordDiff(first, run.text)],
    ['Further output', outputView(run.output)],
  ];
}

function headline(run: Run, first: string | null): string {
  const hops = hopsIn(run.output);
  const done = run.passes.at(-1)?.pass ?? 0;
  const after = `after ${hops ? counted(hops.length, 'hop') : counted(done, 'pass', 'passes')}`;
  const during = `in pass ${run.passes.length > 0 ? done + 1 : 0}`;
  if (run.status === 'failed') return `The run failed ${during}`;
  if (run.status !== 'completed') return `Not finished: ${run.status} ${during}`;
  if (run.outputKind === 'comparison') return run.output ? 'One task of a comparison' : 'This task was not scored';
  if (run.stopReason === 'steps-checked') return `An argument whose steps were checked ${after}`;
  if (hops) return `${run.stopReason === 'verified' ? 'A verified answer' : 'No verified answer'} ${after}`;
  if (run.text === null) return 'The run ended with no result';
  if (run.failedChecks) return `The result fails ${counted(run.failedChecks.length, 'check')} ${after}`;
  if (run.evaluation?.better === 'first') return 'Refinement made it worse, says a fresh panel';
  if (run.stopReason === 'verified') return done === 0 ? 'The first try is verified' : `A verified result ${after}`;
  if (run.sections && run.text !== first) return `Revised in ${counted(run.sections.length, 'section')}`;
  if (done === 0) return 'The first draft is the result';
  if (run.text === first) return `The first draft still stands ${after}`;
  if (run.stopReason === 'converged') return `The text settled ${after}`;
  const totals = run.passes.flatMap(({ total }) => total ?? []);
  const [opening = 0, reached = 0] = [totals[0], run.passes.find(({ text }) => text === run.text)?.total];
  if (reached > opening) return `The rubric score rose from ${opening} to ${reached} ${after}`;
  return `A revised text ${after}`;
}

function opinion({ judges }: Evaluation): string {
  if (judges.length === 0) return 'The result is the first draft, so a fresh panel had nothing to judge.';
  const votes = judges.filter(({ ranking }) => ranking[0] === 'result').length;
  return `${votes} of ${judges.length} fresh judges prefer the result to the first draft.`;
}

function isEvaluation({ outputKind, evaluation }: Run, { request }: CallRecord): boolean {
  return outputKind !== 'comparison' && Boolean(evaluation?.judges.length) && request.role === 'evaluator';
}

function evaluationView(run: Run, evaluation: Evaluation): Content {
  const calls = run.calls.filter((call) => isEvaluation(run, call));
  return [
    html`<p>${opinion(evaluation)} They took no part in the run, and did not know which text was which.</p>`,
    fold('Their ballots and calls', [judgesView(evaluation.judges), callsView(calls)]),
  ];
}

function sectionView({ id, spec, status, stopReason, usage }: RunRecord): Content {
  const state = `${stopReason ?? status}, ${counted(usage.calls, 'call')}`;
  return html`<p>${excerpt(spec.draft ?? '', 60)} <span class="soft">${state}</span> <code>autoreason report ${id}</code></p>`;
}

function passesView(run: Run): Content {
  const calls = run.calls.filter((call) => !isEvaluation(run, call));
  const numbers = new Set([...run.passes.map(({ pass }) => pass), ...calls.map(({ request }) => request.pass)]);
  return [...numbers]
    .sort((a, b) => a - b)
    .map((pass) =>
      passView({
        pass,
        record: run.passes.find((record) => record.pass === pass),
        calls: calls.filter(({ request }) => request.pass === pass),
        events: run.events.filter((event) => event.pass === pass),
      }),
    );
}
