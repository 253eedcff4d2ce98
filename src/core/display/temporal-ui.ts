import type { JobHeader, RunHeader } from '../job/record.js';
import { excerpt } from '../text/quoting.js';
import { describePass, formatUsage } from './labels.js';

/** The Temporal UI renders Markdown, so text from users and providers goes in a code span. */
function literal(text: string, length: number): string {
  return `\`${excerpt(text, length).replaceAll('`', "'")}\``;
}

export function uiSummary(strategy: string, title: string): string {
  return `${literal(strategy, 30)} ${literal(title, 45)}`;
}

export function uiDetails(header: JobHeader, lines: string[]): string {
  const { status, stopReason, usage, parked, error, warnings } = header;
  const problem = parked?.message ?? error;
  return [
    `**${status}**${stopReason ? ` (${stopReason})` : ''} · ${formatUsage(usage)}`,
    problem && literal(problem, 600),
    lines.map((line) => `- ${line}`).join('\n'),
    ...warnings.map(({ message }) => `Warning: ${literal(message, 400)}`),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function uiPasses({ passes }: RunHeader): string[] {
  return passes.slice(-50).map((pass) => `pass ${pass.pass}: ${literal(describePass(pass), 200)}`);
}
