import { callTitle, describePass, formatCost } from '../core/display/labels.js';
import { InputError } from '../core/errors.js';
import type { RunRecord } from '../core/job/export.js';
import { printable } from '../core/text/quoting.js';

type WholePass = Partial<RunRecord['passes'][number]> & { pass: number } & Pick<RunRecord, 'calls' | 'events'>;

/** A pass with its calls and interventions. One that has not ended has only those. */
export function wholePass(record: RunRecord, pass: number): WholePass {
  const ended = record.passes.find((one) => one.pass === pass);
  const calls = record.calls.filter(({ request }) => request.pass === pass);
  if (!ended && calls.length === 0) {
    const last = record.passes.at(-1)?.pass;
    throw new InputError(
      `${record.id} has no pass ${pass}. ${last === undefined ? 'Wait for its first draft.' : `Choose from 0 to ${last}.`}`,
    );
  }
  return { pass, ...ended, calls, events: record.events.filter((event) => event.pass === pass) };
}

export function describeWholePass(whole: WholePass): string {
  const { pass, critique, candidates, judges = [], feedback, notes = [], calls, events, text, words } = whole;
  const outcome =
    words === undefined
      ? 'not ended'
      : pass === 0 && !whole.scores && !whole.outcome
        ? 'the first draft'
        : describePass(whole);
  const sections: [string, string | null | undefined][] = [
    ['Critique', critique],
    ...(candidates ?? []).flatMap(({ name, text: body, changes, failures }): typeof sections => [
      [`Candidate ${name}${name === whole.winner ? ' (winner)' : ''}`, body],
      [`Changes in ${name}`, changes],
      [`Checks that ${name} fails`, failures.map(({ message }) => `- ${message}`).join('\n')],
    ]),
    ['Text', candidates ? undefined : text],
    [
      'Feedback',
      feedback?.issues.map(({ criterion, quote, fix }) => `- ${criterion}, at "${quote}": ${fix}`).join('\n'),
    ],
    ...judges.map(({ seat, order, labels, ranking, reasoning }): (typeof sections)[number] => [
      `Judge ${seat}: saw ${order.map((name, place) => `${name} as ${labels[place]}`).join(', ')}; ranked ${ranking.join(' > ')}`,
      reasoning || '(no reasoning)',
    ]),
    ...notes.map(({ title, text: body }): (typeof sections)[number] => [title, body]),
    ['Interventions', events.map(({ at, type, detail }) => `${at} ${type}${detail ? `: ${detail}` : ''}`).join('\n')],
    [
      'Calls',
      calls
        .map(({ request, result: { usage, cost, fault, ms } }) => {
          const tokens = usage ? `${usage.inputTokens} tokens in, ${usage.outputTokens} out` : 'tokens unknown';
          return `${callTitle(request)} · ${request.model} · ${tokens} · ${formatCost(cost)} · ${(ms / 1000).toFixed(1)}s${fault ? ` · unusable: ${fault}` : ''}`;
        })
        .join('\n'),
    ],
  ];
  const body = sections.flatMap(([title, content]) => (content ? `\n── ${title}\n${content}\n` : []));
  return printable(`pass ${pass}: ${outcome}\n${body.join('')}`);
}
