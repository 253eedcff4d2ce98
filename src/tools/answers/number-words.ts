const SMALL =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
export const SCALES: Record<string, number> = {
  hundred: 100,
  thousand: 1e3,
  million: 1e6,
  billion: 1e9,
  trillion: 1e12,
};

const COUNT = `(?:${[...SMALL, ...TENS].join('|')})`;
const SCALE = `(?:${Object.keys(SCALES).join('|')})`;
const NUMBER = new RegExp(`\\b${COUNT}(?:(?:[ -]|(?<=${SCALE}),? (?:and )?)(?:${COUNT}|${SCALE}))*\\b`, 'gi');
/** "One half" is not 1, and "no one" is no number. */
const IS_OTHER = {
  after: /^[ -](?:half|halves|thirds?|quarters?|\w+ths?|point|of|and a)\b/i,
  before: /\b(?:no|the|this|that|each|which|any) $/i,
};

/** Writes English whole numbers in digits. */
export function withDigits(text: string): string {
  return text.replace(NUMBER, (words: string, at: number) => {
    if (IS_OTHER.after.test(text.slice(at + words.length)) || IS_OTHER.before.test(text.slice(0, at))) return words;
    return String(countOf(words.toLowerCase().split(/[ ,-]+/)) ?? words);
  });
}

function countOf(words: string[]): number | undefined {
  let [total, group] = [0, 0];
  for (const word of words.filter((one) => one !== 'and')) {
    const scale = SCALES[word];
    const count = SMALL.includes(word) ? SMALL.indexOf(word) : 20 + TENS.indexOf(word) * 10;
    if (scale === 100) group *= scale;
    else if (scale) [total, group] = [total + group * scale, 0];
    // "Three thirty" is a time.
    else if (group % (count < 10 ? 10 : 100) !== 0) return undefined;
    else group += count;
  }
  return total + group;
}
