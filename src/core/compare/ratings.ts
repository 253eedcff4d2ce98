import { InputError } from '../errors.js';
import { hash } from '../random.js';
import { pairwiseAgreement, spearman } from '../statistics/agreement.js';
import { bootstrapInterval, type Interval } from '../statistics/bootstrap.js';
import { mean } from '../statistics/mean.js';
import { bordaPoints, type ComparedTask, type Entry } from './comparison.js';

/** One person's rating of one text. Higher is better. */
export interface Rating {
  textId: string;
  rating: number;
}

export interface RatingAgreement {
  scorer: 'judges' | 'rubric';
  /** The texts that have both a score and a rating. */
  texts: number;
  /** Within a task, the share of pairs that the scorer orders as people do; chance is 0.5. Null without such a pair. */
  pairs: Interval | null;
  /** Over all texts. Null where the scores or the ratings never vary. */
  spearman: number | null;
}

/** An id for a result that does not reveal its strategy. The letters keep a spreadsheet from reading it as a number. */
export function textIdOf({ task }: ComparedTask, { text }: Entry): string {
  return `text-${hash(JSON.stringify([task, text])).toString(36)}`;
}

export function distinctEntries({ entries }: ComparedTask): Entry[] {
  return entries.filter(({ strategy, judgedAs }) => strategy === judgedAs);
}

export function agreementWith(ratings: readonly Rating[], tasks: ComparedTask[], seed: number): RatingAgreement[] {
  const given = new Map<string, number[]>(
    tasks.flatMap((task) => distinctEntries(task).map((entry) => [textIdOf(task, entry), []])),
  );
  for (const { textId, rating } of ratings) {
    const known = given.get(textId);
    if (!known) {
      throw new InputError(
        `The ratings name ${JSON.stringify(textId.slice(0, 40))}, which is no text of this comparison. Take the ids from its --rating-sheet.`,
      );
    }
    known.push(rating);
  }
  const agreement = (
    scorer: RatingAgreement['scorer'],
    scoreOf: (task: ComparedTask, entry: Entry) => number | undefined,
  ): RatingAgreement[] => {
    const byTask = tasks.map((task) =>
      distinctEntries(task).flatMap((entry) => {
        const [score, rated = []] = [scoreOf(task, entry), given.get(textIdOf(task, entry))];
        return score === undefined || rated.length === 0 ? [] : { score, rating: mean(rated) };
      }),
    );
    const all = byTask.flat();
    if (all.length === 0) return [];
    const columns = (texts: typeof all): [number[], number[]] => [
      texts.map(({ score }) => score),
      texts.map(({ rating }) => rating),
    ];
    const shares = byTask.flatMap((texts) => pairwiseAgreement(...columns(texts)) ?? []);
    const pairs = shares.length > 0 ? bootstrapInterval(shares, seed) : null;
    return [{ scorer, texts: all.length, pairs, spearman: spearman(...columns(all)) }];
  };
  return [
    ...agreement('judges', (task, entry) => (task.judges.length > 0 ? bordaPoints(task, entry) : undefined)),
    ...agreement('rubric', (_, entry) => entry.rubricTotal),
  ];
}
