import {
  type ComparedTask,
  describeEntry,
  type Entry,
  type TaskOutcome,
  winShare,
} from '../core/compare/comparison.js';
import type { ComparisonSummary } from '../core/compare/summary.js';
import type { Arm } from '../core/settings/arms.js';
import { excerpt } from '../core/text/quoting.js';
import { type BatchFacts, cutShort, TEXTS_SHOWN } from './batch.js';
import { scatterChart } from './charts.js';
import { comparisonNotes, pairsTable, standingsTable } from './comparison-tables.js';
import { type Content, type Html, html } from './html.js';
import { page } from './page.js';
import {
  aside,
  cost,
  counted,
  facts,
  failedChecks,
  interventions,
  notice,
  settings,
  table,
  tag,
  text,
  titled,
  usageFacts,
  whole,
} from './parts.js';
import { judgesView } from './pass.js';
import { dollars } from './progress.js';

export function comparisonReport(batch: BatchFacts, summary: ComparisonSummary, tasks: ComparedTask[]): string {
  const { spec, rows } = batch;
  const { verdict, standings } = summary;
  const hasResults = tasks.length > 0;
  const judged = tasks.filter(({ seats }) => seats > 0);
  const byCode = tasks.filter(({ entries }) => entries[0]?.passed !== undefined).length;
  const method = [
    spec.arms
      ? 'On each task, arms with the same author and drafting settings began from the same first draft.'
      : 'On each task every strategy began from the same first draft.',
    judged[0] && `A fresh blind panel of ${judged[0].seats} ranked the results of ${counted(judged.length, 'task')}.`,
    byCode > 0 && `Code scored ${counted(byCode, 'task')} as pass or fail.`,
  ];
  return page({
    job: batch,
    kind: 'Comparison',
    // A strategy's name is not capitalised, even at the start of a sentence.
    headline: verdict.replace(/^no /, 'No '),
    summary: [
      html`<p class="lead">${method.filter(Boolean).join(' ')}</p>`,
      facts([
        ['Tasks', whole(tasks.length)],
        ['Token cap for each', spec.sameTokens && whole(spec.sameTokens)],
        ...usageFacts(batch.usage, spec),
      ]),
      cutShort(batch),
      tasks.length < rows.total &&
        notice(
          'warn',
          'Incomplete.',
          `Only ${whole(tasks.length)} of ${counted(rows.total, 'task')} finished, and only they count.`,
        ),
    ],
    sections: [
      [
        'Standings',
        hasResults && [
          table('Standings', standingsTable(summary)),
          html`<div class="charts">${qualityAgainstCost(summary)}<ul class="soft">${comparisonNotes(summary).map((note) => html`<li>${note}</li>`)}</ul></div>`,
        ],
      ],
      [
        'Pairs',
        hasResults && [
          aside(
            `p is how often two equal strategies would differ this much by chance. A difference is clear at 0.05 or below${standings.length > 2 ? ', once p is adjusted for the number of pairs' : ''}. One that is not clear may still be real, and need more tasks.`,
          ),
          table('Pairs', pairsTable(summary)),
        ],
      ],
      ['Arms', spec.arms && armsView(spec.arms)],
      ['Tasks', tasksView(tasks)],
      ['Interventions', interventions(batch.events, false)],
      ['Input', settings({ ...spec, maxPasses: undefined, arms: undefined })],
    ],
  });
}

function armsView(arms: Record<string, Arm>): Html {
  const rows = Object.entries(arms).map(([name, { prompts, ...own }]) => [
    name,
    Object.entries(own)
      .map(([setting, value]) => `${setting}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
      .join(', '),
  ]);
  return table('Arms', [['Arm', 'Settings, beside its prompts'], ...rows], 'prose');
}

function qualityAgainstCost({ standings }: ComparisonSummary): Html {
  const isPriced = standings.every((standing) => standing.cost);
  const isByCode = standings.every(({ borda }) => borda === null);
  const points = standings.map((standing) => ({
    name: standing.strategy,
    x: (isPriced && standing.cost) || standing.tokens,
    y: (isByCode && standing.passRate) || standing.winRate,
  }));
  const title = `${isByCode ? 'Pass' : 'Win'} rate against ${isPriced ? 'cost' : 'tokens'}: higher and further left is better`;
  return scatterChart(title, `${isPriced ? 'cost' : 'tokens'} for one task`, points, isPriced ? dollars : whole);
}

function leadersOf(task: TaskOutcome): Entry[] {
  const top = Math.max(...task.entries.map((entry) => winShare(task, entry)));
  const leaders = task.entries.filter((entry) => winShare(task, entry) === top);
  return leaders.length < task.entries.length ? leaders : [];
}

function tasksView(tasks: ComparedTask[]): Content {
  let characters = 0;
  return tasks.map((task, place) => {
    const leaders = leadersOf(task).map(({ strategy }) => tag('good', `${strategy} leads`));
    const tie = task.entries.every(({ passed }) => passed === false) ? tag('bad', 'all fail') : tag('plain', 'all tie');
    const title = html`<strong>Task ${task.row}</strong> <span class="soft">${excerpt(task.task, 80)}</span>${leaders.length > 0 ? leaders : tie}`;
    const command = html`<code>autoreason report ${task.runId}</code>`;
    characters += JSON.stringify(task).length;
    if (place >= TEXTS_SHOWN.rows || characters > TEXTS_SHOWN.characters) {
      return html`<div class="row">${title} ${command}</div>`;
    }
    return html`<details class="row"><summary>${title}</summary>${text(task.task)}${outcomeView(task)}${aside(html`For every pass: ${command}`)}</details>`;
  });
}

/** One task's results side by side, and the panel's ballots. */
export function outcomeView(task: TaskOutcome): Content {
  const leaders = leadersOf(task);
  const entries = task.entries.map((entry) => {
    const { strategy, judgedAs, passes, stopReason, usage } = entry;
    const work = `${counted(passes, 'pass', 'passes')}, ended as “${stopReason}” · ${counted(usage.calls, 'call')} · cost ${cost(usage.cost)}`;
    return html`<div>${titled(
      [strategy, leaders.includes(entry) && tag('good', 'leads')],
      [
        aside(html`${describeEntry(task, entry)}<br>${work}`),
        failedChecks(entry.failures),
        judgedAs === strategy ? text(entry.text) : aside(`The same text as ${judgedAs}, so the two tie.`),
      ],
    )}</div>`;
  });
  return [
    html`<div class="columns">${entries}</div>`,
    task.judges.length > 0 && titled('The fresh panel', judgesView(task.judges)),
  ];
}
