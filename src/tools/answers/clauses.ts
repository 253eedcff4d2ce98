/** What follows one of these explains the answer, or names what it is not. */
const EXPLANATION = / \(not [^()]*\)|,? (?:because|since) .*|, (?:not|as) .*/su;
/** What follows one of these is concluded from what came before, or takes it back. */
const CONSEQUENCE = /[,;] (?:so|hence|thus|therefore|but|which means|giving|leaving)\b,? |[,;] and (?=.*\d)/giu;
/** A clause that sets the scene, such as "After 12 months," or "Dividing by 3,". */
const SETTING =
  /^(?:after|with|at|for|if|when|since|because|using|by|from|\p{L}+ing) (?:[^,$]|\$[^$]*\$|\$|,(?! ))*, (?=\p{L})/iu;

/** What follows a figure and names the case that it is for, as in "76127 for n = 1000". */
const CONDITION = /(?<=\d.*),? (?:for|when|where|with|given|if|at|using) (?:\p{L}+ )?\w+ ?(?:[=:]|is ) ?\S+$/iu;

/** The clause of a sentence that holds its answer. */
export function mainClause(sentence: string): string {
  const rest = sentence.replace(SETTING, '');
  const last = [...rest.matchAll(CONSEQUENCE)].at(-1);
  return (last ? rest.slice(last.index + last[0].length) : rest).replace(EXPLANATION, '').replace(CONDITION, '');
}
