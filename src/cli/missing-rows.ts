import { ROWS_MISSING, type Warning } from '../core/job/warnings.js';
import { EXIT, say } from './terminal.js';

/** The exit status of a command that has put out a job's results. It says so if rows are missing from them. */
export function concludeMissing({ warnings }: { warnings: Warning[] }): number {
  const missing = warnings.find(({ code }) => code === ROWS_MISSING);
  if (!missing) return EXIT.result;
  say(`warning: ${missing.message}`);
  return EXIT.failed;
}
