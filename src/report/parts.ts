import { totalTokens, type Usage } from '../core/budget/usage.js';
import type { CheckFailure } from '../core/checks/schema.js';
import { formatCost, formatLostCost } from '../core/display/labels.js';
import type { RunEvent } from '../core/job/record.js';
import { namedModels } from '../core/settings/models.js';
import type { RunSpec } from '../core/settings/settings.js';
import { type Content, type Html, html } from './html.js';

export type Tone = 'good' | 'bad' | 'warn' | 'plain';
export type Fact = [label: string, value: Content];

const NUMBERS = new Intl.NumberFormat('en-US');

export function whole(value: number): string {
  return NUMBERS.format(Math.round(value));
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${whole(count)} ${count === 1 ? one : many}`;
}

export function cost(dollars: number | null): string {
  return dollars === null ? 'unknown' : formatCost(dollars);
}

export function time(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 19)} UTC`;
}

export function notice(tone: Tone, title: string, body: Content): Html {
  return html`<p class="notice ${tone}"><strong>${title}</strong> ${body}</p>`;
}

export function tag(tone: Tone, label: Content): Html {
  return html` <span class="tag ${tone}">${label}</span>`;
}

export function aside(content: Content): Html {
  return html`<p class="soft">${content}</p>`;
}

/** A user's or a model's text, as it was written. */
export function text(content: Content, face: 'prose' | 'code' = 'prose'): Html {
  return html`<div class="text ${face}" dir="auto">${content}</div>`;
}

export function titled(title: Content, body: Content): Html {
  return html`<h3>${title}</h3>${body}`;
}

export function fold(summary: Content, body: Content): Html {
  return html`<details><summary>${summary}</summary>${body}</details>`;
}

export function facts(items: Fact[]): Html {
  return html`<dl class="facts">${items.map(([label, value]) => value !== undefined && html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}

export function usageFacts(usage: Usage, spec: Omit<RunSpec, 'task'>): Fact[] {
  const models = namedModels(spec);
  return [
    [models.length === 1 ? 'Model' : 'Models', models.join(', ')],
    ['Calls', `${whole(usage.calls)}${usage.lost ? `, and ${usage.lost.calls} lost in flight` : ''}`],
    ['Tokens', usage.inputTokens === null ? 'unknown' : whole(totalTokens(usage))],
    ['Cost', cost(usage.cost) + formatLostCost(usage)],
  ];
}

/** The first row is the header. A wide table scrolls in its own box, which the keyboard can reach. */
export function table(label: string, [head = [], ...rows]: Content[][], kind: 'figures' | 'prose' = 'figures'): Html {
  const line = ([first, ...cells]: Content[]): Html =>
    html`<tr><th scope="row">${first}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`;
  return html`<div class="scroll" role="group" aria-label="${label}" tabindex="0"><table class="${kind}">
<thead><tr>${head.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead><tbody>${rows.map(line)}</tbody></table></div>`;
}

export function failedChecks(failures: readonly CheckFailure[] = []): Content {
  return failures.map(({ message, quote }) => notice('bad', 'Fails a check.', [message, quote && ` At “${quote}”.`]));
}

const EVENTS: Record<RunEvent['type'], string> = {
  pause: 'Paused',
  resume: 'Resumed',
  stop: 'Stopped',
  guide: 'Guidance given',
  extend: 'Extended',
  park: 'Parked',
  probe: 'Tried again by itself',
  lost: 'A call was lost',
};

export function interventions(events: readonly RunEvent[], withPass: boolean): Content {
  if (events.length === 0) return null;
  const rows = events.map(({ at, pass, type, detail }) => [
    EVENTS[type],
    detail,
    [withPass && `pass ${pass}, `, time(at)],
  ]);
  return table('Interventions', [['What', 'Detail', 'When'], ...rows], 'prose');
}

export function settings({ task, draft, reference, prompts, perStrategy, ...rest }: Partial<RunSpec>): Html {
  const caps = Object.entries(perStrategy ?? {}).map(([name, own]) => [`maxPasses of ${name}`, own.maxPasses] as const);
  const rows = [...Object.entries(rest), ...caps]
    .map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)])
    .filter(([, value]) => value !== undefined && value !== '{}');
  return fold('Settings at the start', table('Settings', [['Setting', 'Value'], ...rows], 'prose'));
}
