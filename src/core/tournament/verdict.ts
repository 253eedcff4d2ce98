import { bordaScores, ENTRANTS, type Entrant, type Tally, winnerOf } from './borda.js';
import { permutations } from './orders.js';

export interface Contest {
  /** For each entrant, the one that stands for it on ballots: itself, or an earlier one with the same text. */
  standsAs: Record<Entrant, Entrant>;
  /** The entrants that fail a check. */
  failing: readonly Entrant[];
  margin: number;
}

export interface Verdict extends Tally {
  /** The winner did not earn this on points: a better-ranked draft failed a check. */
  byDisqualification: boolean;
}

export function contenders(contest: Contest): Entrant[] {
  return ENTRANTS.filter((name) => contest.standsAs[name] === name);
}

export function decide(contest: Contest, ballots: readonly (readonly string[])[]): Verdict {
  const { standsAs, failing, margin } = contest;
  const points = bordaScores(contenders(contest), ballots);
  const scores = { A: points.A, B: points[standsAs.B], AB: points[standsAs.AB] };
  const passing = ENTRANTS.filter((name) => !failing.includes(name));
  const winner = winnerOf(scores, margin, passing.length > 0 ? passing : ENTRANTS);
  const rivals: readonly Entrant[] = winner === 'A' ? ENTRANTS : ['A', winner];
  return { scores, winner, byDisqualification: winnerOf(scores, margin, rivals) !== winner };
}

/** Whether no further ballots can change the verdict. Unanimous ones move it most, so only those are tried. */
export function isSettled(contest: Contest, ballots: readonly (readonly string[])[], remaining: number): boolean {
  const now = decide(contest, ballots);
  return permutations(contenders(contest)).every((ballot) => {
    const later = decide(contest, [...ballots, ...Array.from({ length: remaining }, () => ballot)]);
    return later.winner === now.winner && later.byDisqualification === now.byDisqualification;
  });
}

/** The incumbent's run of wins after one more pass. */
export function nextStreak(streak: number, verdict: Pick<Verdict, 'winner' | 'byDisqualification'>): number {
  if (verdict.byDisqualification) return streak;
  return verdict.winner === 'A' ? streak + 1 : 0;
}
