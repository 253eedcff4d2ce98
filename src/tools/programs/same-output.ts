const NUMBER = /(?<![\w.])([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?)/i;
const WHOLE_NUMBER = /^[-+]?\d+$/;
/** In binary, 0.4 - 0.3 is a little more than 0.1. */
const ROUNDING = 1 + 1e-9;

/** Whether a program printed what a case expects, but for white space at the ends of lines and floats within `tolerance`. */
export function isSameOutput(printed: string, expected: string, tolerance?: number): boolean {
  if (tolerance === undefined) return trimmed(printed) === trimmed(expected);
  // The numbers are at the odd places.
  const [got, wanted] = [trimmed(printed).split(NUMBER), trimmed(expected).split(NUMBER)];
  return (
    got.length === wanted.length &&
    wanted.every((part, at) => part === got[at] || (at % 2 === 1 && isClose(got[at] ?? '', part, tolerance)))
  );
}

function isClose(printed: string, expected: string, tolerance: number): boolean {
  // A large count that is one out would be within a relative tolerance.
  if (WHOLE_NUMBER.test(printed) && WHOLE_NUMBER.test(expected)) return false;
  const error = Math.abs(Number(printed) - Number(expected));
  return Number.isFinite(error) && error <= tolerance * ROUNDING * Math.max(1, Math.abs(Number(expected)));
}

function trimmed(output: string): string {
  return output
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd())
    .join('\n');
}
