/** Matches a user's pattern, and gives the first match. `check` is the key in `Checks` that holds the pattern. */
export type PatternRunner = (check: string, pattern: RegExp, text: string) => string | undefined;

/** It has no time limit, and a pattern can backtrack for ever. */
export const firstMatch: PatternRunner = (_, pattern, text) => pattern.exec(text)?.[0];
