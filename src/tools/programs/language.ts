/** What it takes to run a language's programs under test. */
export interface Language {
  /** The interpreter, with its flags. */
  command: readonly string[];
  extension: string;
  /**
   * The interpreter's arguments that load `solution.EXTENSION` as a module and then run test code. They read
   * `{ tests, mark }` as JSON on standard input, and write `mark` to standard error if the tests reach their end.
   */
  harness: readonly string[];
  /** The program as the harness needs it saved. */
  forHarness(program: string): string;
  /** The program, changed to write a line with `mark` if it ends a process that loaded it as a module. */
  reportingExit(program: string, file: string, mark: string): string;
}

/** The words of a built-in verifier's command that come before its file. */
export function interpreterOf(verifier: { command: readonly string[] } | undefined): string[] {
  return verifier?.command.filter((word) => word !== '{file}') ?? [];
}
