export { type Advice, advise, type Situation } from './advice/advisor.js';
export { InputError } from './errors.js';
export { parseRanking } from './replies/ranking.js';
export { mcnemar } from './statistics/mcnemar.js';
export { countWords } from './text/words.js';
export { type Tally, tally } from './tournament/borda.js';
