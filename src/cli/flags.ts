import { type Command, InvalidArgumentError, Option } from 'commander';
import { TASK_KINDS } from '../core/advice/advisor.js';
import { TIERS } from '../core/advice/model-tiers.js';

/** The flags that are no settings. Every other flag is the setting of the same name. */
export interface CommonFlags {
  id?: string;
  json?: boolean;
  out?: string;
  config?: string;
  detach?: boolean;
  dryRun?: boolean;
  taskQueue?: string;
  ownWorker?: boolean;
  requestsPerMinute?: number;
  tokensPerMinute?: number;
  maxConcurrent?: number;
  unsafeNoSandbox?: boolean;
}

export type Flags<Own = object> = CommonFlags & Own & Record<string, unknown>;

export function number(text: string): number {
  const value = Number(text);
  if (text.trim() === '' || !Number.isFinite(value)) throw new InvalidArgumentError('Give a number.');
  return value;
}

export function port(text: string): number {
  const value = number(text);
  if (!Number.isInteger(value) || value < 0 || value > 65_535)
    throw new InvalidArgumentError('Give a port, up to 65535.');
  return value;
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function readingFlags(command: Command): Command {
  return command
    .option('--json', 'print JSON')
    .option('--config <file>', 'the config file (default: ./autoreason.yaml)');
}

export function modelFlags(command: Command): Command {
  return command
    .optionsGroup('Models:')
    .option('--model <name>', 'for every role: NAME, PROVIDER:NAME or local')
    .option('--author-model <name>', 'writes first drafts and revisions')
    .option('--critic-model <name>', 'lists problems, and gives rubric feedback')
    .option('--synthesizer-model <name>', 'merges a draft and its revision')
    .option('--judge-model <name>', 'ranks candidates; repeat it for a mixed panel', collect)
    .option('--checker-model <name>', 'checks claims against the given facts')
    .option('--evaluator-model <name>', 'sits on the fresh panel; repeatable', collect);
}

export function budgetFlags(command: Command): Command {
  return command
    .optionsGroup('Budget (hard caps for the whole job):')
    .option('--max-calls <n>', 'model calls, re-asks included', number)
    .option('--max-total-tokens <n>', 'input and output tokens', number)
    .option('--max-cost <dollars>', 'cost; every model needs a known price', number)
    .option('--max-time <duration>', 'wall-clock time, such as 20m or 8h');
}

export function limitFlags(command: Command): Command {
  return command
    .optionsGroup('Worker:')
    .option('--requests-per-minute <n>', 'for each provider', number)
    .option('--tokens-per-minute <n>', 'for each provider', number)
    .option('--max-concurrent <n>', 'calls at once for each provider (default: it adapts)', number)
    .option('--unsafe-no-sandbox', 'run code that a model wrote with no sandbox, at your own risk');
}

/** For every command that waits on a job. */
export function followingFlags(command: Command): Command {
  readingFlags(command.optionsGroup('Job:'))
    .option('--out <path>', 'write the result here')
    .option('--detach', 'go on in the background, and print the id');
  return limitFlags(command);
}

/** For every command that starts a job. */
export function startingFlags(command: Command): Command {
  command
    .optionsGroup('Job:')
    .option('--id <id>', 'the same command with the same id continues that job')
    .option('--dry-run', 'forecast calls, tokens and cost, and call nothing')
    .option('--encoding <name>', 'of the input files that are not UTF-8 (default: guessed, with a warning)')
    .option('--seed <n>', 'fixes every shuffle (default: 0)', number);
  followingFlags(command)
    .option('--task-queue <name>', 'use the workers of this shared queue')
    .option('--own-worker', 'on a cluster, serve the job from this command');
  return budgetFlags(modelFlags(command))
    .optionsGroup('Calls:')
    .option('--temperature <n>', 'for every role but the judges (default: 0.8)', number)
    .option('--judge-temperature <n>', 'for the judges (default: 0.3)', number)
    .option('--max-tokens <n>', 'cap on one reply; it grows to fit the draft (default: 4096)', number)
    .option('--long-form', 'make that cap 8192')
    .option('--reasks <n>', 'times to ask again after an unusable reply (default: 3)', number)
    .option('--prompt <name=file>', 'replace a prompt, such as critic=mine.txt; repeatable', collect);
}

export function methodFlags(command: Command): Command {
  return command
    .optionsGroup('Method:')
    .option(
      '--strategy <name>',
      'autoreason (default), self-refine, critique-revise, conservative, improve, harsh-critic, single, best-of-n, code or auto',
    )
    .option('--preset <name>', 'take the settings of a bundled task file')
    .option(
      '--max-passes <n>',
      'cap on passes (default: 25; 3 for self-refine; 15 for the baselines; 4 for code)',
      number,
    )
    .option('--judges <n>', 'seats on the panel (default: 3)', number)
    .option('--convergence <k>', 'stop when the incumbent wins k passes in a row (default: 2)', number)
    .option('--margin <points>', 'a challenger must beat the incumbent by this much (default: 1)', number)
    .option('--reference <file>', 'ground truth, which only the critic sees')
    .option('--thrifty', 'ask a further judge only while the winner can still change')
    .option('--stop-on-drift', 'stop at the drift warning')
    .option('--max-words <n>', 'a limit that code checks', number)
    .option('--repairs <n>', 'times that a challenger which fails a check is sent back (default: 2)', number)
    .option('--threshold <total>', 'rubric total at which self-refine stops (default: 19 of 20)', number)
    .option('--samples <n>', 'drafts that best-of-n writes (default: 5)', number)
    .addOption(new Option('--choose-by <way>', 'how best-of-n chooses').choices(['panel', 'rubric']))
    .addOption(new Option('--tier <tier>', 'for auto: how strong the author is').choices(TIERS))
    .addOption(new Option('--kind <kind>', 'for auto: the kind of task').choices(TASK_KINDS))
    .option('--evaluate', 'have a fresh panel rank the result against the first draft')
    .option('--evaluators <n>', 'seats on that panel (default: 7)', number);
}
