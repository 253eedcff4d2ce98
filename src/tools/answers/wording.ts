// The words around a figure are mostly free, but some change what it says.

/** In each group, the words of one pattern rule out those of the others. */
const ALTERNATIVES: RegExp[][] = [
  ...[
    'profits?|gain(?:s|ed)?|surplus|wins?|won loss(?:es)?|los(?:es?|t)|deficit',
    'increas\\w+|rises?|rose|grows?|grew|growth|up decreas\\w+|falls?|fell|drop(?:s|ped)?|declin\\w+|reduc\\w+|shrinks?|down',
    'more|higher|greater|larger|above|over less|fewer|lower|smaller|below|under',
    'max(?:imum)?|largest|greatest|highest min(?:imum)?|smallest|lowest',
    'before|earlier|early|ago|ahead after|later|late|behind',
    'north south east west north-?east north-?west south-?east south-?west',
    'clockwise (?:counter|anti)-?clockwise',
    'left right',
    'prime composite',
    'even odd',
    'forwards? backwards?',
    'upwards? downwards?',
    'older younger',
    'faster slower',
    'longer|taller shorter',
    'heavier lighter',
    'credit debit',
    'bce? ad|ce',
    'monday tuesday wednesday thursday friday saturday sunday',
  ].map((group) => patternsOf(group, 'i')),
  patternsOf(
    'Jan(?:uary)? Feb(?:ruary)? Mar(?:ch)? Apr(?:il)? May June? July? Aug(?:ust)? Sep(?:t|tember)? Oct(?:ober)? Nov(?:ember)? Dec(?:ember)?',
  ),
];
/** A word with a capital, and the word that follows it. */
const NAME = /(?<!\p{L})(\p{Lu}\p{L}*)(?=(?:['’]s)? (\S*[\p{L}\d])|\W*$)/gu;
const NO_NAME =
  /^(?:The|An|It|He|She|They|We|I|You|There|This|That|Each|All|So|About|Approximately|Exactly|Only|Found|Got|Total|Sum|Count|Result|Answer|Value|Option|Choice|USD|True|False|Yes|No)$/;

/** Whether two statements of one figure say different things of it: a profit and a loss, or Alice's and Bob's. */
export function areAtOdds(a: string, b: string): boolean {
  return (
    ALTERNATIVES.some((group) => takeOtherSides(group, a, b)) || nameOthers(a, b) || negates(a, b) || negates(b, a)
  );
}

function patternsOf(group: string, flags = ''): RegExp[] {
  return group.split(' ').map((words) => new RegExp(`^(?:${words})$`, flags));
}

function takeOtherSides(group: RegExp[], ...texts: string[]): boolean {
  const [a = '', b = ''] = texts.map((text) => {
    const sides = (text.match(/\p{L}+(?:-\p{L}+)?/gu) ?? []).map((word) => group.findIndex((one) => one.test(word)));
    return [...new Set(sides)].map((side) => (side < 0 ? '' : `(${side})`)).join('');
  });
  return !a.includes(b) && !b.includes(a);
}

/** As "indivisible" does "divisible". */
function negates(a: string, b: string): boolean {
  const has = (text: string, word: string): boolean => new RegExp(`(?<![\\w-])${word}\\b`, 'i').test(text);
  const negated = [...a.matchAll(/\b(?:i[nmr]|un|non-?)([a-z]{5,})/gi)];
  return negated.some(([word, stem = '']) => has(b, stem) && !has(b, word) && !has(a, stem));
}

/** Each has a name that the other lacks, in the same place. */
function nameOthers(a: string, b: string): boolean {
  const placesOf = (text: string, other: string): string[] =>
    [...text.matchAll(NAME)]
      .filter(([name]) => !NO_NAME.test(name) && !new RegExp(`(?<!\\p{L})${name}(?!\\p{L})`, 'iu').test(other))
      .map(([, , next = '']) => next);
  const places = placesOf(b, a);
  return placesOf(a, b).some((place) => places.includes(place));
}
