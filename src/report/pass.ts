import { describePass } from '../core/display/labels.js';
import type { CallRecord, CandidateRecord, JudgeRecord, PassRecord, RunEvent } from '../core/job/record.js';
import type { Feedback } from '../core/settings/rubric.js';
import { countWords } from '../core/text/words.js';
import { type Content, type Html, html } from './html.js';
import { aside, cost, counted, failedChecks, fold, interventions, table, tag, text, titled, whole } from './parts.js';

export const CANDIDATE_ROLES = new Map([
  ['A', 'the draft so far'],
  ['B', 'its revision'],
  ['AB', 'their synthesis'],
]);

export interface PassStory {
  pass: number;
  /** Absent if the pass did not finish. */
  record?: PassRecord & { text: string | null };
  calls: CallRecord[];
  events: RunEvent[];
}

export function passView({ pass, record, calls, events }: PassStory): Html {
  const reasks = calls.filter(({ result }) => result.fault).length;
  const isPlain = record && pass === 0 && record.total === undefined && !record.outcome;
  const summary = [
    html`<strong>Pass ${pass}</strong> · ${record ? (isPlain ? 'the start' : describePass(record)) : 'not finished'}`,
    reasks > 0 && tag('warn', counted(reasks, 'unusable reply', 'unusable replies')),
    events.length > 0 && tag('plain', counted(events.length, 'intervention')),
  ];
  const paidFor = calls.map(({ request, result }) => !result.fault && fold(request.step, text(result.reply)));
  return fold(summary, [
    record ? passDetail(record) : calls.length > 0 && titled('Replies so far', paidFor),
    events.length > 0 && titled('Interventions', interventions(events, false)),
    callsView(calls),
  ]);
}

function passDetail(record: NonNullable<PassStory['record']>): Content {
  const { pass, critique, candidates = [], judges = [], feedback, notes = [] } = record;
  return [
    critique && titled('Critique', text(critique)),
    candidates.length > 0
      ? html`<div class="columns">${candidates.map((candidate) => candidateView(candidate, record))}</div>`
      : pass === 0 && record.text !== null && titled('First draft', text(record.text)),
    feedback && feedbackView(feedback),
    notes.map((note) => titled(note.title, text(note.text))),
    judges.length > 0 && titled('Judges', judgesView(judges)),
  ];
}

function candidateView({ name, text: body, failures, changes }: CandidateRecord, { winner, scores }: PassRecord): Html {
  const role = CANDIDATE_ROLES.get(name);
  const points = scores && Object.hasOwn(scores, name) ? ` · ${counted(scores[name] ?? 0, 'point')}` : '';
  return html`<div>${titled(
    [name, role && `: ${role}`, name === winner && tag('good', 'wins')],
    [
      aside(counted(countWords(body), 'word') + points),
      failedChecks(failures),
      text(body),
      changes && fold("The author's notes on the changes", text(changes)),
    ],
  )}</div>`;
}

function feedbackView({ scores, issues }: Feedback): Content {
  const rows = Object.entries(scores).map(([criterion, score]) => [criterion, `${score} of 5`]);
  const found = issues.map(({ criterion, quote, fix }) => [criterion, quote && `“${quote}”`, fix]);
  return [
    titled('Rubric', table('Rubric scores', [['Criterion', 'Score'], ...rows])),
    titled(
      'Issues',
      found.length > 0 ? table('Issues', [['Criterion', 'Where', 'Fix'], ...found], 'prose') : aside('None.'),
    ),
  ];
}

export function judgesView(judges: readonly JudgeRecord[]): Content {
  return judges.map(({ seat, order, labels, ranking, reasoning }) =>
    fold(html`<strong>Judge ${seat}</strong> ranks ${ranking.join(' > ')}`, [
      aside(
        `Shown without names, in this order: ${order.map((name, place) => `${name} as ${labels[place]}`).join(', ')}.`,
      ),
      text(reasoning),
    ]),
  );
}

export function callsView(calls: readonly CallRecord[]): Content {
  if (calls.length === 0) return null;
  const unusable = calls.flatMap(({ request, result }) =>
    result.fault
      ? fold(`${request.step}, attempt ${request.attempt}: ${result.fault}`, text(result.reply || '(empty)'))
      : [],
  );
  const rows = calls.map(({ request, result }) => [
    request.step,
    request.attempt,
    request.model,
    result.usage ? `${whole(result.usage.inputTokens)} / ${whole(result.usage.outputTokens)}` : 'unknown',
    cost(result.cost),
    `${(result.ms / 1000).toFixed(1)} s`,
  ]);
  const head = ['Call', 'Attempt', 'Model', 'Tokens in / out', 'Cost', 'Time'];
  return [
    unusable.length > 0 && titled('Unusable replies', unusable),
    titled('Calls', table('Calls', [head, ...rows])),
  ];
}
