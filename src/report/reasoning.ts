import { type Content, html } from './html.js';
import { aside, type Tone, tag, text, titled } from './parts.js';

interface Hop {
  hop_id: number | string;
  hypothesis: string;
  evidence: string;
  status: string;
}

const STATUSES = new Map<string, [Tone, string]>([
  ['SUCCESS', ['good', 'passed']],
  ['FAILED', ['bad', 'failed']],
  ['INCONCLUSIVE', ['warn', 'inconclusive']],
]);
const SHOWN_ELSEWHERE = ['task', 'hops', 'final_solution', 'total_tokens_consumed'];

/** The hops of a reasoning trace; null if the output is anything else. */
export function hopsIn(output: unknown): Hop[] | null {
  const hops = (output as { hops?: unknown } | null | undefined)?.hops;
  return Array.isArray(hops) && hops.every((hop) => typeof hop?.hypothesis === 'string') ? hops : null;
}

export function hopsView(hops: Hop[]): Content {
  return hops.map(({ hop_id, hypothesis, evidence, status }) => {
    const [tone, label] = STATUSES.get(status) ?? ['plain', status];
    return titled(
      [`Hop ${hop_id}`, tag(tone, label)],
      html`<div class="columns"><div>${aside('Hypothesis')}${text(hypothesis)}</div><div>${aside('Evidence from the verifier')}${text(evidence || '(none)', 'code')}</div></div>`,
    );
  });
}

/** Shows a strategy's structured output, other than a reasoning trace. */
export function outputView(output: unknown): Content {
  if (output === undefined || output === null) return null;
  const shown = (value: unknown): Content =>
    text(typeof value === 'string' ? value : JSON.stringify(value, null, 2), 'code');
  if (!hopsIn(output)) return shown(output);
  return Object.entries(output).flatMap(([name, value]) =>
    SHOWN_ELSEWHERE.includes(name) || value === null ? [] : titled(name.replaceAll('_', ' '), shown(value)),
  );
}
