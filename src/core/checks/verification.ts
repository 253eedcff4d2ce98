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

export const MAX_EVIDENCE_CHARS = 8000;

/** Keeps both ends of a long text: the start shows what ran, and the end holds the answer or the error. */
export function capEvidence(text: string): string {
  if (text.length <= MAX_EVIDENCE_CHARS) return text;
  const half = MAX_EVIDENCE_CHARS / 2 - 30;
  const head = text.slice(0, half).replace(/[\uD800-\uDBFF]$/, '');
  const tail = text.slice(-half).replace(/^[\uDC00-\uDFFF]/, '');
  return `${head}\n[${text.length - head.length - tail.length} characters left out]\n${tail}`;
}
