import { VERIFICATION_STATUSES, type Verification, type VerifierInfo } from '../../core/checks/verification.js';
import { CHECK_INSTRUCTIONS, SEARCH_INSTRUCTIONS, type Verifier, withinSeconds } from './verifier.js';

/** Judges a model's fenced block in the worker's own process, with no sandbox. If it throws, the check is INCONCLUSIVE. */
export type VerifyFunction = (
  input: string,
  signal: AbortSignal,
) => Verification | boolean | Promise<Verification | boolean>;

export interface FunctionVerifierSettings extends Partial<Omit<VerifierInfo, 'name'>> {
  verify: VerifyFunction;
  /** The time allowed for one check. Default 60. */
  seconds?: number;
}

export function functionVerifier(given: VerifyFunction | FunctionVerifierSettings): Verifier {
  const settings = typeof given === 'function' ? { verify: given } : given;
  const { verify, seconds = 60, language = 'text', search = false } = settings;
  const instructions = settings.instructions ?? (search ? SEARCH_INSTRUCTIONS : CHECK_INSTRUCTIONS);
  return {
    info: { instructions, language, search },
    async run(input, signal) {
      const answer = await withinSeconds(seconds, signal, (limited) => verify(input, limited));
      if (typeof answer === 'boolean') {
        return { status: answer ? 'SUCCESS' : 'FAILED', evidence: `The verifier returned ${answer}.` };
      }
      if (VERIFICATION_STATUSES.includes(answer?.status) && typeof answer.evidence === 'string') {
        return { status: answer.status, evidence: answer.evidence };
      }
      throw new Error('it returned neither a boolean nor { status, evidence }');
    },
  };
}
