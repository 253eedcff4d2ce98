import { capEvidence, type Verification } from '../../core/checks/verification.js';
import type { PassDetail } from '../../core/job/record.js';
import { payloadBytes } from '../../core/limits.js';
import type { ReasoningStep } from '../../core/replies/step.js';
import { excerpt, quoted } from '../../core/text/quoting.js';

/** A hop as a strategy remembers it: the trace's fields, and what was checked. */
export interface CheckedHop extends Verification {
  hypothesis: string;
  /** Absent if the reply gave nothing to run. */
  block?: string;
}

export const UNREADABLE: CheckedHop = {
  hypothesis: 'None could be read.',
  status: 'INCONCLUSIVE',
  evidence: 'The reply was unusable, so nothing was checked.',
};

/** Older hops are shown as a line each, so that a prompt does not grow with every hop. */
const HOPS_IN_FULL = 3;

/** Whether a further hop might not fit a checkpoint, which holds the hops twice: as state, and in the trace. */
export function isFull(hops: readonly CheckedHop[]): boolean {
  return payloadBytes(hops) > 500_000;
}

export function hopOf({ hypothesis, block, final }: ReasoningStep, verification: Verification): CheckedHop {
  return {
    hypothesis: capEvidence(hypothesis || final || 'None was stated.'),
    ...(block && { block: capEvidence(block.text) }),
    ...verification,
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

export function notesOfHop(hop: CheckedHop): Record<string, string | undefined> {
  return { Hypothesis: hop.hypothesis, Checked: hop.block, [`Evidence (${hop.status})`]: hop.evidence };
}
