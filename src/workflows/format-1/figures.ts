const FIGURE =
  /(?:(?<![\w)\]])-)?(?<![\w.])(?:\d{1,3}(?:[,_]\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[+-]?\d+)?(?:%|\/\d+(?![.,]?\d))?/g;

/** Numbers in digits, among them percentages and fractions. */
export function figuresIn(text: string): string[] {
  const unformatted = text
    .replaceAll('−', '-')
    .replaceAll('{,}', ',')
    .replaceAll('\\%', '%')
    .replace(/\\[dt]?frac\{(\d+)\}\{(\d+)\}/g, '$1/$2');
  return unformatted.match(FIGURE) ?? [];
}

/** Whether a text holds a figure, however it is written: 70,000 is 70000.0, 0.33 is 0.3333 rounded, and 25% is 0.25. */
export function holdsFigure(text: string, figure: string): boolean {
  // A list such as [100,200] reads as one figure too, and so does a division.
  const held = figuresIn(text).flatMap((each) => [...each.split('/'), ...each.split(/[,/]/)].map(plain));
  const [top = '', bottom] = figure.split('/');
  if (bottom) {
    const value = plain(String(Number(plain(top)) / Number(bottom)));
    return held.includes(value) || (held.includes(plain(top)) && held.includes(plain(bottom)));
  }
  const wanted = plain(figure);
  const decimals = /\.(\d{1,20})%?$/.exec(figure)?.[1]?.length;
  const values = figure.endsWith('%') ? held.flatMap((each) => [each, plain(String(Number(each) * 100))]) : held;
  return values.some((each) => each === wanted || (decimals && plain(Number(each).toFixed(decimals)) === wanted));
}

/** As text, since a double cannot tell long whole numbers apart. */
function plain(figure: string): string {
  const digits = figure.replace(/[,_%]/g, '');
  return /^-?\d{16,}$/.test(digits) ? digits : String(Number(Number(digits).toPrecision(15)));
}
