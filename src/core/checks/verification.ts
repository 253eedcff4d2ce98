export const VERIFICATION_STATUSES = ['SUCCESS', 'FAILED', 'INCONCLUSIVE'] as const;

/** A program's verdict. INCONCLUSIVE means that the check broke or was cut short, and says nothing of the claim. */
export interface Verification {
  status: (typeof VERIFICATION_STATUSES)[number];
  evidence: string;
  /** From a folder search: the passages in `evidence`, best first, for checking a quotation against its source. */
  passages?: Passage[];
}

export interface Passage {
  source: string;
  text: string;
}

/** What a model must be told about a verifier. It holds no command, address or key, so it can go into history. */
export interface VerifierInfo {
  name: string;
  /** What goes in the fenced block, and what makes it pass. */
  instructions: string;
  /** The fenced block's language. */
  language: string;
  /** A search tool for research: the block is a query, and SUCCESS means only that something was found. */
  search: boolean;
}

export const SILENT_PASS = 'It passed and printed nothing.';

export { capEvidence, MAX_EVIDENCE_CHARS } from './evidence.js';
