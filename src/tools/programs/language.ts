/** What it takes to run a language's programs under test. */
export interface Language {
  /** The interpreter, with its flags. */
  command: readonly string[];
  extension: string;
  /**
   * A script that reads `{ program, tests, mark }` as JSON on standard input, loads the program as a module, runs the
   * tests, and writes `mark` to standard error if they reach their end.
   */
  harness: string;
  /** The program, changed to write a line with `mark` if it ends a process that loaded it as a module. */
  reportingExit(program: string, file: string, mark: string): string;
}

/** The words of a built-in verifier's command that come before its file. */
export function interpreterOf(verifier: { command: readonly string[] } | undefined): string[] {
  return verifier?.command.filter((word) => word !== '{file}') ?? [];
}
