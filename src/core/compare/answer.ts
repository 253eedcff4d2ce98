import { numbersIn, termsOf, type WrittenNumber } from '../text/numbers.js';

const STATED = /^[\s*_#>]{0,20}(?:final(?: answer)?|answer)[\s*_]{0,20}:(.*\w.*|.*[\u0080-\uffff].*)$/i;
/** An answer is short, so only this many characters at the end of a line are read. */
const LINE_END = 2000;

/**
 * Whether a text ends on the known answer. It reads the last line that starts with "Answer:" or "FINAL:", or else the
 * last line. That line's last number must equal a numeric answer; it must end with any other answer.
 */
export function givesAnswer(text: string, answer: string): boolean {
  const wanted = bare(answer);
  if (bare(text) === wanted) return true;
  const lines = text.split('\n').flatMap((line) => (bare(line) ? line.trim().slice(-LINE_END) : []));
  const given = bare(lines.flatMap((line) => STATED.exec(line)?.[1] ?? []).at(-1) ?? lines.at(-1) ?? '');
  const known = asNumber(wanted);
  if (!known) return ` ${given}`.endsWith(` ${wanted}`);
  // `bare` has removed grouping, so a comma that is left separates numbers. A minus after "]" is a sign.
  const last = numbersIn(given.replace(/[,\]]/g, ' '), 'technical').at(-1);
  return last !== undefined && quotientOf(last) === quotientOf(known);
}

/** Without case, markup, thousands separators or a closing full stop. */
function bare(text: string): string {
  return text
    .toLowerCase()
    .replace(/(?<=\d)(?:,|\{,\})(?=\d{3}(?!\d))|\\boxed|[*_`"“”$(){}]/g, '')
    .replaceAll('−', '-')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[.!。]$/, '');
}

/** The number that is the whole of a known answer. An answer with a unit or a letter, such as 5% or 2e-1, is text. */
function asNumber(answer: string): WrittenNumber | undefined {
  const [number] = /^[-\d./]+$/.test(answer) ? numbersIn(answer, 'technical') : [];
  const written = number && termsOf(number).map(({ numeral }) => numeral);
  return written?.join('/') === answer ? number : undefined;
}

function quotientOf({ value, denominator }: WrittenNumber): number {
  return Number(value) / Number(denominator?.value ?? 1);
}
