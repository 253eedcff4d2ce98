export const words = (count, word = 'word') => Array(count).fill(word).join(' ');

export const codes = (result) => result.warnings.map(({ code }) => code).filter((code) => code !== 'simulated');

export const isRepair = ({ prompt }) => prompt.includes('<failures>');

/** Rubric feedback on the default criteria. */
export function feedback([coverage, accuracy, clarity, length], ...issues) {
  return JSON.stringify({
    scores: { coverage, accuracy, clarity, length },
    issues: issues.map(([criterion, quote, fix]) => ({ criterion, quote, fix })),
  });
}

/** A script that gives these replies in order. */
export const inTurn =
  (...replies) =>
  ({ index }) =>
    replies[index];

/** A ballot that ranks the candidates by `merit`, highest first. */
export function ballot({ candidates }, merit) {
  const ranked = candidates.toSorted((a, b) => merit(b.text) - merit(a.text));
  return `RANKING: ${ranked.map(({ label }) => label).join(', ')}`;
}
