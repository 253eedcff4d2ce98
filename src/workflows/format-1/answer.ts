const STATED = /^[\s*_#>]{0,20}(?:final(?: answer)?|answer)[\s*_]{0,20}:(.*\w.*|.*[\u0080-\uffff].*)$/i;
const NUMBER = /(?<![\w.])-?(?:\d+(?:\.\d+)?|\.\d+)(?:\/\d+)?/g;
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
  if (wanted.match(NUMBER)?.[0] !== wanted) return ` ${given}`.endsWith(` ${wanted}`);
  const last = given.match(NUMBER)?.at(-1);
  return last !== undefined && numberIn(last) === numberIn(wanted);
}

/** Without case, markup, thousands separators or a closing full stop. */
function bare(text: string): string {
  return text
    .toLowerCase()
    .replace(/\\boxed|[*_`"“”$(){}]|(?<=\d),(?=\d{3}(?!\d))/g, '')
    .replaceAll('−', '-')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[.!。]$/, '');
}

function numberIn(text: string): number {
  const [numerator, denominator = 1] = text.split('/');
  return Number(numerator) / Number(denominator);
}
