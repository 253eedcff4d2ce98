import { addUsage, NO_USAGE, totalTokens, type Usage } from '../core/budget/usage.js';
import { describePass } from '../core/display/labels.js';
import type { RunRecord } from '../core/job/export.js';
import { lineChart, type Series, winnersChart } from './charts.js';
import { type Content, html } from './html.js';
import { aside, cost, fold, table, whole } from './parts.js';
import { CANDIDATE_ROLES } from './pass.js';

export function dollars(value: number): string {
  return `$${Number(value.toPrecision(3))}`;
}

/** Charts of winners, scores, length and cost by pass, and the same figures as a table. */
export function progressView(run: RunRecord): Content {
  const { passes } = run;
  if (passes.length < 2) return null;
  const series = (name: string, read: (pass: RunRecord['passes'][number]) => number | null | undefined): Series => ({
    name,
    points: passes.flatMap((record) => {
      const value = read(record);
      return typeof value === 'number' ? { pass: record.pass, value } : [];
    }),
  });
  const names = [...new Set(passes.flatMap(({ scores = {} }) => Object.keys(scores)))];
  const scores = names.map((name) => series(name, (pass) => pass.scores?.[name]));
  const wins = passes.flatMap(({ pass, winner }) => (winner ? { pass, winner } : []));
  const isRubric = passes.some(({ total }) => total !== undefined);
  const spent = spending(run);
  const isPriced = run.usage.cost !== null;
  const hasTokens = run.usage.inputTokens !== null;
  const soFar = ({ pass }: { pass: number }): Usage => spent.get(pass) ?? NO_USAGE;

  const charts = [
    winnersChart([...new Set([...names, ...wins.map(({ winner }) => winner)])], wins),
    isRubric && lineChart(`Rubric total, out of ${names.length * 5}`, [series('Total', ({ total }) => total)], whole),
    lineChart(isRubric ? 'Score on each criterion' : 'Points of each candidate', scores, whole),
    lineChart('Length of the best text, in words', [series('Words', ({ words }) => words)], whole),
    isPriced
      ? lineChart('Cost so far', [series('Cost', (pass) => soFar(pass).cost)], dollars)
      : hasTokens
        ? lineChart(
            'Tokens so far (the cost is unknown)',
            [series('Tokens', (pass) => totalTokens(soFar(pass)))],
            whole,
          )
        : lineChart('Calls so far (the cost is unknown)', [series('Calls', (pass) => soFar(pass).calls)], whole),
  ];
  const rows = passes.map((record) => [
    record.pass,
    record.pass === 0 && record.total === undefined ? 'first draft' : describePass(record),
    whole(record.words),
    soFar(record).calls,
    cost(soFar(record).cost),
  ]);
  const roles = [...CANDIDATE_ROLES].map(([name, role]) => `${name} is ${role}`).join(', ');
  return [
    aside([
      'Pass 0 is the first draft.',
      names.includes('AB') && ` In each later pass ${roles}. Judges rank them without knowing which is which.`,
    ]),
    html`<div class="charts">${charts}</div>`,
    fold(
      'These figures as a table',
      table('By pass', [['Pass', 'Outcome', 'Words', 'Calls so far', 'Cost so far'], ...rows]),
    ),
  ];
}

/** The cumulative usage at the end of each pass. */
function spending({ passes, calls }: RunRecord): Map<number, Usage> {
  let total = NO_USAGE;
  return new Map(
    passes.map(({ pass }) => {
      for (const { request, result } of calls) {
        if (request.pass !== pass) continue;
        total = addUsage(total, {
          inputTokens: null,
          outputTokens: null,
          ...result.usage,
          calls: 1,
          cost: result.cost,
        });
      }
      return [pass, total];
    }),
  );
}
