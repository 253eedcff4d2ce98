import type { Verification } from '../../core/checks/verification.js';
import { figuresIn, figureText, holdsFigure } from '../../core/text/figures.js';
import { excerpt } from '../../core/text/quoting.js';
import type { CheckedHop } from '../shared/hops.js';

/** A quotation, and the source that follows it as [name] or (name.ext). */
const CITATION = /(?:"([^"]+)"|“([^“”]+)”)(?:[ .,]{0,3}(?:\[([^\]\n]+)\]|\(([^()\s]+\.[A-Za-z]\w{0,7})\)))?/g;
/** In characters. A shorter quotation would be found in almost any document. */
const SHORTEST_QUOTATION = 12;

/** Whether searches support an answer: it quotes what they returned, word for word, and its figures are in the quotations. */
export function citationsOf(answer: string, hops: readonly CheckedHop[], task: string): Verification {
  const refuse = (status: Verification['status'], why: string): Verification => ({
    status,
    evidence: `The answer is refused: ${why}`,
  });
  const citations = [...answer.matchAll(CITATION)].map(([, straight, curly, bracketed, bare]) => ({
    quotation: straight ?? curly ?? '',
    source: (bracketed ?? bare)
      ?.replace(/^source:/i, '')
      .replaceAll('"', '')
      .trim(),
  }));
  if (!citations.some(({ quotation }) => normal(quotation).length >= SHORTEST_QUOTATION)) {
    return refuse('INCONCLUSIVE', 'it quotes no sentence of a source, in double quotation marks.');
  }
  const found: string[] = [];
  for (const { quotation, source } of citations) {
    const place = placeOf(normal(quotation), source, hops);
    const shown = `"${excerpt(quotation, 300)}"`;
    if (!place)
      return refuse('FAILED', `${shown} is not in what the searches returned${source ? ` from ${source}` : ''}.`);
    found.push(`${shown} is in ${place}.`);
  }
  const sources = [task, ...citations.map(({ quotation }) => quotation)].join('\n');
  const unsupported = figuresIn(answer.replace(CITATION, ' ')).find((figure) => !holdsFigure(sources, figure));
  if (unsupported) return refuse('INCONCLUSIVE', `none of its quotations holds ${figureText(unsupported)}.`);
  return { status: 'SUCCESS', evidence: found.join('\n') };
}

function placeOf(quotation: string, source: string | undefined, hops: readonly CheckedHop[]): string | undefined {
  for (const [index, { status, block, evidence, passages }] of hops.entries()) {
    if (status !== 'SUCCESS' || block === undefined) continue;
    const passage = passages?.find(
      (each) => (!source || `/${each.source}`.endsWith(`/${source}`)) && holds(each.text, quotation),
    );
    if (passage) return passage.source;
    // A tool's result is one text, which may be JSON and may repeat the model's own query.
    const result = evidence
      .replace(/\\[nrt]/g, ' ')
      .replace(/\\u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
    const isThere = holds(result, quotation) && (!source || result.includes(source));
    if (!passages && isThere && !holds(block, quotation)) return `the result of hop ${index + 1}`;
  }
  return undefined;
}

/** Whole words only, or "rose by 1" would be found in "rose by 15". */
function holds(text: string, quotation: string): boolean {
  const whole = normal(text);
  const inWord = /^(?:[a-z\d]{2}|\d[.,]\d)/;
  for (let at = whole.indexOf(quotation); at >= 0 && quotation; at = whole.indexOf(quotation, at + 1)) {
    const end = at + quotation.length;
    if (!(at > 0 && inWord.test(whole.slice(at - 1, at + 1))) && !inWord.test(whole.slice(end - 1, end + 2)))
      return true;
  }
  return false;
}

/** Case, line breaks, the shape of quotation marks and closing punctuation may differ. Words may not. */
function normal(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\\?["'‘’“”]/g, "'")
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[.,;:]$/, '');
}
