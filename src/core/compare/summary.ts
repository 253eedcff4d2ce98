import { addUsage, NO_USAGE, totalTokens } from '../budget/usage.js';
import { kendallW } from '../statistics/agreement.js';
import { bootstrapInterval, type Interval } from '../statistics/bootstrap.js';
import { lengthControlledWinRate } from '../statistics/length-control.js';
import { mcnemar } from '../statistics/mcnemar.js';
import { mean } from '../statistics/mean.js';
import { type PairResult, pairedVerdict } from '../statistics/verdict.js';
import { bordaPoints, type ComparedTask, type Entry, preference, rivalsOf, winShare } from './comparison.js';
import { agreementWith, type Rating, type RatingAgreement } from './ratings.js';

/** One strategy over all tasks. Figures are means for one task; null where no task was scored that way. */
export interface Standing {
  /** The strategy's name, or the arm's. */
  strategy: string;
  /** The win rate against all rivals, with a 95% interval. A tie counts half, so 0.5 is even. */
  winRate: Interval;
  passRate: Interval | null;
  borda: number | null;
  rubric: number | null;
  /** The judges' win rate at equal length, on request. Null where length and quality cannot be told apart. */
  lengthControlled?: number | null;
  words: number;
  calls: number;
  /** An estimate where the provider reports none. */
  tokens: number;
  /** US dollars; null if unknown. */
  cost: number | null;
  /** Tasks on which `sameTokens` stopped it. */
  capped: number;
}

export interface PairSummary extends PairResult {
  /** Over the tasks that code scored: how many only one of the two passed, and the exact two-sided p. */
  mcnemar?: { onlyAhead: number; onlyBehind: number; p: number };
}

export interface ComparisonSummary {
  /** The tasks that every strategy has finished. Other tasks are left out of every figure. */
  tasks: number;
  /** The strategy that clearly beats every other, if there is one. */
  best: string | null;
  verdict: string;
  /** Best first. */
  standings: Standing[];
  pairs: PairSummary[];
  /** The mean of Kendall's W over the judged tasks: 0 is no agreement and 1 is full. */
  judgeAgreement: number | null;
  ratings?: RatingAgreement[];
}

export interface SummaryOptions {
  /** Also estimate each win rate at equal length. Default: false. */
  lengthControlled?: boolean;
  ratings?: readonly Rating[];
}

type Result = { task: ComparedTask; entry: Entry };

export function summarizeComparison(
  tasks: ComparedTask[],
  seed: number,
  { lengthControlled, ratings }: SummaryOptions = {},
): ComparisonSummary {
  const strategies = tasks[0]?.entries.map(({ strategy }) => strategy);
  if (!strategies) {
    return { tasks: 0, best: null, verdict: 'no task has finished', standings: [], pairs: [], judgeAgreement: null };
  }
  const resultsOf = (name: string): Result[] =>
    tasks.flatMap((task) => task.entries.flatMap((entry) => (entry.strategy === name ? { task, entry } : [])));
  // On passes and fails alone, the test of each pair is exact McNemar.
  const isByCode = tasks.every(({ seats }) => seats === 0);
  const scoreOf = ({ task, entry }: Result): number => (isByCode ? Number(entry.passed) : winShare(task, entry));
  const { best, summary, pairs } = pairedVerdict(
    Object.fromEntries(strategies.map((name) => [name, resultsOf(name).map(scoreOf)])),
    seed,
  );
  return {
    tasks: tasks.length,
    best,
    verdict: summary,
    standings: strategies
      .map((name) => ({
        ...standingOf(name, resultsOf(name), seed),
        ...(lengthControlled && { lengthControlled: atEqualLength(resultsOf(name)) }),
      }))
      .sort((a, b) => b.winRate.mean - a.winRate.mean),
    pairs: pairs.map((pair) => ({ ...pair, ...discordance(resultsOf(pair.ahead), resultsOf(pair.behind)) })),
    judgeAgreement: meanOf(tasks.flatMap(({ judges }) => kendallW(judges.map(({ ranking }) => ranking)) ?? [])),
    ...(ratings && { ratings: agreementWith(ratings, tasks, seed) }),
  };
}

function standingOf(strategy: string, results: Result[], seed: number): Standing {
  const entries = results.map(({ entry }) => entry);
  const passes = entries.flatMap(({ passed }) => (passed === undefined ? [] : Number(passed)));
  const usage = entries.reduce((total, entry) => addUsage(total, entry.usage), NO_USAGE);
  const shares = results.map(({ task, entry }) => winShare(task, entry));
  return {
    strategy,
    winRate: bootstrapInterval(shares, seed),
    passRate: passes.length > 0 ? bootstrapInterval(passes, seed) : null,
    borda: meanOf(results.flatMap(({ task, entry }) => (task.seats > 0 ? bordaPoints(task, entry) : []))),
    rubric: meanOf(entries.flatMap(({ rubricTotal }) => rubricTotal ?? [])),
    words: mean(entries.map(({ words }) => words)),
    calls: usage.calls / entries.length,
    tokens: totalTokens(usage) / entries.length,
    cost: usage.cost === null ? null : usage.cost / entries.length,
    capped: entries.filter(({ stopReason }) => stopReason === 'budget').length,
  };
}

/** Each rival is fitted separately, and ties of identical texts are left out: they say nothing of length. */
function atEqualLength(results: Result[]): number | null {
  const judged = results.filter(({ task }) => task.seats > 0);
  const matches = judged.flatMap(({ task, entry }) =>
    rivalsOf(task, entry).map((other) => ({
      rival: other.strategy,
      isTwin: other.judgedAs === entry.judgedAs,
      win: preference(task, entry, other),
      words: entry.words,
      otherWords: other.words,
    })),
  );
  const rates = [...new Set(matches.map(({ rival }) => rival))].map((name) => {
    const contested = matches.filter(({ rival, isTwin }) => rival === name && !isTwin);
    const rate = contested.length > 0 ? lengthControlledWinRate(contested) : 0.5;
    return rate === null ? null : 0.5 + ((rate - 0.5) * contested.length) / judged.length;
  });
  return rates.every((rate) => rate !== null) ? meanOf(rates) : null;
}

function discordance(ahead: Result[], behind: Result[]): Pick<PairSummary, 'mcnemar'> {
  if (ahead.every(({ entry }) => entry.passed === undefined)) return {};
  const only = (ones: Result[], others: Result[]): number =>
    ones.filter(({ entry }, index) => entry.passed && !others[index]?.entry.passed).length;
  const [onlyAhead, onlyBehind] = [only(ahead, behind), only(behind, ahead)];
  return { mcnemar: { onlyAhead, onlyBehind, p: mcnemar(onlyAhead, onlyBehind) } };
}

function meanOf(values: number[]): number | null {
  return values.length > 0 ? mean(values) : null;
}
