const FIGURE = /(?:(?<![\w)\]])-)?(?<![\w.])(?:\d{1,3}(?:[,_]\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:e[+-]?\d+)?/g;

export function figuresIn(text: string): string[] {
  return text.replaceAll('−', '-').match(FIGURE) ?? [];
}

/** Whether a text holds a figure, however it is written: 70,000 is 70000.0, and 0.33 is 0.3333 rounded. */
export function holdsFigure(text: string, figure: string): boolean {
  const wanted = plain(figure);
  const decimals = /\.(\d{1,20})$/.exec(figure)?.[1]?.length;
  // A list such as [100,200] reads as one figure too.
  const held = figuresIn(text).flatMap((each) => [each, ...(each.includes(',') ? each.split(',') : [])]);
  return held
    .map(plain)
    .some((each) => each === wanted || (decimals && plain(Number(each).toFixed(decimals)) === wanted));
}

/** As text, since a double cannot tell long whole numbers apart. */
function plain(figure: string): string {
  const digits = figure.replace(/[,_]/g, '');
  return /^-?\d{16,}$/.test(digits) ? digits : String(Number(Number(digits).toPrecision(15)));
}
