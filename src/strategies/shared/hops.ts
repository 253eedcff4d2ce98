import type { Verification } from '../../core/checks/verification.js';
import type { PassDetail } from '../../core/job/record.js';
import { payloadBytes } from '../../core/limits.js';
import type { ReasoningStep } from '../../core/replies/step.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { excerpt, quoted, withoutMiddle } from '../../core/text/quoting.js';
import { phrase } from './prompting.js';

/** A hop as a strategy remembers it: the trace's fields, and what was checked. */
export interface CheckedHop extends Verification {
  hypothesis: string;
  /** Absent if the reply gave nothing to run. */
  block?: string;
}

/** For a strategy that makes hops. A later prompt shows each of these as part of a hop. */
export const HOP_PHRASES = {
  'hop.unreadable.hypothesis': 'None could be read.',
  'hop.unreadable.evidence': 'The reply was unusable, so nothing was checked.',
  'hop.unstated': 'None was stated.',
  'hop.shortened': '[{{count}} characters left out]',
};

export function unreadableHop(spec: RunSpec): CheckedHop {
  return {
    hypothesis: phrase(spec, 'hop.unreadable.hypothesis'),
    status: 'INCONCLUSIVE',
    evidence: phrase(spec, 'hop.unreadable.evidence'),
  };
}

/** Older hops are shown as a line each, so that a prompt does not grow with every hop. */
const HOPS_IN_FULL = 3;
const MAX_HOP_CHARS = 8000;

/** Whether a further hop might not fit a checkpoint, which holds the hops twice: as state, and in the trace. */
export function isFull(hops: readonly CheckedHop[]): boolean {
  return payloadBytes(hops) > 500_000;
}

export function hopOf(spec: RunSpec, { hypothesis, block, final }: ReasoningStep, verdict: Verification): CheckedHop {
  const shortened = (text: string): string =>
    withoutMiddle(text, MAX_HOP_CHARS, (count) => phrase(spec, 'hop.shortened', { count: String(count) }));
  return {
    hypothesis: shortened(hypothesis || final || phrase(spec, 'hop.unstated')),
    ...(block && { block: shortened(block.text) }),
    ...verdict,
  };
}

/** The hops for a prompt. It backtracks: once a later hop is made, a failed one is only a dead end to avoid. */
export function describeHops(hops: readonly CheckedHop[]): string {
  const inFull = hops.filter((hop) => hop.status === 'SUCCESS' || hop === hops.at(-1)).slice(-HOPS_IN_FULL);
  const shown = hops.map((hop, index) => {
    const { hypothesis, block, evidence, status } = hop;
    const parts = inFull.includes(hop)
      ? [hypothesis, block && quoted('checked', block), quoted('evidence', evidence)]
      : [excerpt(hypothesis, 300), quoted('evidence', evidence.length > 400 ? `…${evidence.slice(-400)}` : evidence)];
    return quoted('hop', parts.filter(Boolean).join('\n'), `number="${index + 1}" status="${status}"`);
  });
  return shown.map((hop) => `${hop}\n\n`).join('');
}

export function notesOf(parts: Record<string, string | undefined>): PassDetail {
  return { notes: Object.entries(parts).flatMap(([title, text]) => (text ? [{ title, text }] : [])) };
}

/** A pass's record of the hop that it made, if it made one, and its further notes. */
export function detailOf(hop: CheckedHop | undefined, notes: Record<string, string | undefined>): PassDetail {
  if (!hop) return notesOf(notes);
  const { hypothesis, block, status, evidence } = hop;
  return {
    hop: { block },
    ...notesOf({ Hypothesis: hypothesis, Checked: block, [`Evidence (${status})`]: evidence, ...notes }),
  };
}
