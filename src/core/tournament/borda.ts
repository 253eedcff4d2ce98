export type Entrant = 'A' | 'B' | 'AB';

/** In the order in which ties are broken. */
export const ENTRANTS: readonly Entrant[] = ['A', 'B', 'AB'];

export interface Tally {
  scores: Record<Entrant, number>;
  winner: Entrant;
}

/** Borda points: of n names on a ballot, the first gets n and the last 1. */
export function bordaScores<Name extends string>(
  names: readonly Name[],
  ballots: readonly (readonly string[])[],
): Record<Name, number> {
  const points = (name: Name): number => ballots.reduce((sum, ballot) => sum + ballot.length - ballot.indexOf(name), 0);
  for (const ballot of ballots) {
    if (ballot.length !== names.length || !names.every((name) => ballot.includes(name))) {
      throw new RangeError(
        `A ballot must rank each of ${names.join(', ')} once, but this one is [${ballot.join(', ')}].`,
      );
    }
  }
  return Object.fromEntries(names.map((name) => [name, points(name)])) as Record<Name, number>;
}

/** The highest score among `eligible`, where a challenger must lead an eligible A by `margin`. */
export function winnerOf(scores: Tally['scores'], margin = 1, eligible: readonly Entrant[] = ENTRANTS): Entrant {
  const top = eligible.reduce((best, name) => (scores[name] > scores[best] ? name : best));
  return eligible.includes('A') && scores[top] - scores.A < margin ? 'A' : top;
}

/** Scores ballots such as `["AB", "A", "B"]`, best first, at 3, 2 and 1 points. Ties go to A, then B. */
export function tally(ballots: readonly (readonly string[])[], options: { margin?: number } = {}): Tally {
  if (ballots.length === 0) throw new RangeError('No ballots were given, so there is no winner.');
  const scores = bordaScores(ENTRANTS, ballots);
  return { scores, winner: winnerOf(scores, options.margin) };
}
