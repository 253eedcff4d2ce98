// An answer may have several parts, each with its label: "width = 7, length = 5", "A is a knave and B is a knight".
import { split } from './phrase.js';

const SEPARATOR = /^(?:[,;.] (?:and )?| (?:and|vs\.?|\|) )/;
/** Programs part their labelled values by a space alone. */
const SPACE_BEFORE_LABEL = /(?<=[:=] ?[^\s,;]*[^\s,;.]) (?=\p{L}\w* ?[:=])/gu;
const LABELLED =
  /^['"]?(?:the )?(\p{L}[\p{L}\d_'’]*?(?: [\p{L}\d_]+){0,3}?)['"]?(?: ?[:=] ?| (?:is|are|was|has) |(?<=expected|got|computed|claimed|actual) )(.+)$/iu;
/** A clause that opens with one of these is a step towards the answer, or a comment on it. */
const NO_LABEL = /^(?:so|hence|thus|therefore|then|but|which|that|this|it|since|because|as|if|when|where|for|with)\b/i;

export interface Part {
  name: string;
  text: string;
}

/** None unless there are several, and each has a label. */
export function partsIn(phrase: string): Part[] {
  const inner = phrase.replace(/^\{(.*)\}$/, '$1').replace(SPACE_BEFORE_LABEL, ', ');
  const parts = split(inner, SEPARATOR).map(partOf);
  return parts.length > 1 && parts.every((part) => part !== undefined) ? parts : [];
}

export function partOf(clause: string): Part | undefined {
  const [, label, text] = LABELLED.exec(clause.trim()) ?? [];
  if (!label || !text || NO_LABEL.test(label)) return undefined;
  // A lone letter is a variable, whose case counts.
  return { name: label.length > 1 ? label.toLowerCase() : label, text };
}
