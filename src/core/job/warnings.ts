export interface Warning {
  code: string;
  message: string;
}

/** A later warning replaces an earlier one with the same code. */
export function withWarning(warnings: Warning[], warning: Warning): Warning[] {
  const known = warnings.some(({ code }) => code === warning.code);
  return known ? warnings.map((old) => (old.code === warning.code ? warning : old)) : [...warnings, warning];
}

export const ANSWER_UNDECIDED: Warning = {
  code: 'answer-undecided',
  message:
    'It cannot be told whether a result gives the known answer, so it counts as wrong. Ask for a last line such as "Answer: 18".',
};

/** The code of the warning that a batch has ended rows of which this machine can get no record. */
export const ROWS_MISSING = 'rows-missing';
