import { type Command, InvalidArgumentError, Option } from 'commander';
import { builtInCatalogue, type SettingFlag } from './flag-catalogue.js';

/** The flags that are no settings. Every other flag is the setting of the same name. */
export interface CommonFlags {
  id?: string;
  json?: boolean;
  out?: string;
  overwrite?: boolean;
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

export function optionOf({ flags, description, kind, choices }: SettingFlag): Option {
  const option = new Option(flags, description);
  // Commander would read the flag of a setting such as `noJargon` as the negation of `jargon`.
  option.negate = false;
  if (choices) return option.choices(choices);
  if (kind === 'number') return option.argParser(number);
  return kind === 'list' ? option.argParser(collect) : option;
}

/** Adds the flags of those settings that `isWanted` picks. */
export function settingFlags(command: Command, isWanted: (flag: SettingFlag) => boolean): Command {
  for (const flag of builtInCatalogue().flags.filter(isWanted)) command.addOption(optionOf(flag));
  return command;
}

export function groupFlags(command: Command, group: SettingFlag['group'], heading: string): Command {
  return settingFlags(command.optionsGroup(heading), (flag) => flag.group === group);
}

export function modelFlags(command: Command): Command {
  return groupFlags(command, 'models', 'Models:');
}

export function budgetFlags(command: Command): Command {
  return groupFlags(command, 'budget', 'Budget (hard caps for the whole job):');
}

/** A hop is a pass of the strategy that has the command's name. */
export function hopFlags(command: Command): Command {
  const usual = builtInCatalogue().maxPasses[command.name()];
  return command.option('--max-hops <n>', `cap on hops (default: ${usual})`, number);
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
    .option('--overwrite', 'replace output that someone has edited or deleted')
    .option('--detach', 'go on in the background, and print the id');
  return limitFlags(command);
}

/** For every command that starts a job. */
export function startingFlags(command: Command): Command {
  groupFlags(command, 'job', 'Job:')
    .option('--id <id>', 'the same command with the same id continues that job')
    .option('--dry-run', 'forecast calls, tokens and cost, and call nothing')
    .option('--encoding <name>', 'of the input files that are not UTF-8 (default: guessed, with a warning)');
  followingFlags(command)
    .option('--task-queue <name>', 'use the workers of this shared queue')
    .option('--own-worker', 'on a cluster, serve the job from this command');
  return groupFlags(budgetFlags(modelFlags(command)), 'calls', 'Calls:').option(
    '--prompt <name=file>',
    'replace a prompt, such as critic=mine.txt; repeatable',
    collect,
  );
}

/** For the commands that take any strategy. */
export function methodFlags(command: Command): Command {
  return groupFlags(command, 'method', 'Method:').option(
    '--reference <file>',
    'ground truth, which only the critic sees',
  );
}
