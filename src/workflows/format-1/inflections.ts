/** Each group is a base form and its irregular forms. */
const IRREGULAR =
  `be am is are was were been, bear bore borne, beat beaten, become became, begin began begun, bend bent,
  bind bound, bite bit bitten, bleed bled, blow blew blown, break broke broken, bring brought, build built, burn burnt,
  buy bought, catch caught, choose chose chosen, cling clung, come came, creep crept, deal dealt, dig dug, dive dove,
  do did done, draw drew drawn, dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
  feed fed, feel felt, fight fought, find found, flee fled, fling flung, fly flew flown, forget forgot forgotten,
  freeze froze frozen, get got gotten, give gave given, go went gone, grind ground, grow grew grown, hang hung,
  have has had, hear heard, hide hid hidden, hold held, keep kept, kneel knelt, know knew known, lay laid, lead led,
  lean leant, leap leapt, learn learnt, leave left, lend lent, lie lay lain, light lit, lose lost, make made,
  mean meant, meet met, mow mown, pay paid, ride rode ridden, ring rang rung, rise rose risen, run ran, say said,
  see saw seen, seek sought, sell sold, send sent, sew sewn, shake shook shaken, shave shaven, shear shorn,
  shine shone, shoot shot, show shown, shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat, sleep slept,
  slide slid, sling slung, smell smelt, speak spoke spoken, speed sped, spend spent, spill spilt, spin spun, spit spat,
  spring sprang sprung, stand stood, steal stole stolen, stick stuck, sting stung, strike struck, string strung,
  swear swore sworn, sweep swept, swim swam swum, swing swung, take took taken, teach taught, tear tore torn,
  tell told, think thought, throw threw thrown, understand understood, wake woke woken, wear wore worn,
  weave wove woven, weep wept, win won, wind wound, write wrote written, child children, foot feet, goose geese,
  mouse mice, ox oxen, person people, tooth teeth`
    .split(',')
    .map((group) => group.trim().split(' '));

/** The plurals and verb forms of an English base form. Some are not real words, which does no harm in a search. */
export function inflections(base: string): string[] {
  const word = base.toLowerCase();
  const forms = [word, `${word}s`, ...(IRREGULAR.find(([first]) => first === word) ?? [])];
  const add = (stem: string, ...endings: string[]): void => {
    forms.push(...endings.map((ending) => stem + ending));
  };

  if (word.endsWith('ie')) add(word.slice(0, -2), 'ied', 'ying');
  else if (word.endsWith('e')) add(word.slice(0, -1), 'ed', /[eoy]e$|^be$/.test(word) ? 'eing' : 'ing');
  else if (/[^aeiou]y$/.test(word)) add(word.slice(0, -1), 'ies', 'ied', 'ying');
  // A short word must double its last letter: "taped" is no form of "tap".
  else if (!/^[^aeiou]*[aeiou][^aeiouwxy]$/.test(word)) add(word, 'ed', 'ing');

  if (/([^aeiou]|qu)[aeiou][^aeiouwxy]$/.test(word)) add(word + word.slice(-1), 'ed', 'ing');
  if (/([sxzo]|[cs]h)$/.test(word)) add(word, 'es');
  if (/(lf|[eo]af|arf|oof|ief|ife)$/.test(word)) add(word.replace(/fe?$/, ''), 'ves');
  if (word.endsWith('man')) add(word.slice(0, -3), 'men');
  if (word.endsWith('ic')) add(word, 'ked', 'king');
  return forms;
}
