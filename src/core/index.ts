export { type Advice, advise, type Situation } from './advisor.js';
export { InputError } from './errors.js';
export { parseRanking } from './replies/ranking.js';
export { mcnemar } from './statistics/mcnemar.js';
export { type Tally, tally } from './tournament/borda.js';
export { countWords } from './words.js';
