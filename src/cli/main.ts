#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { defaultConfigPath } from '../config/config-path.js';
import { InputError, messageOf, SetupError } from '../core/errors.js';
import { speakOfFlags } from '../core/wording.js';
import { packageFile } from '../files/package-files.js';
import { limitHeapGrowth } from '../worker/heap.js';
import { COMMANDS } from './commands/index.js';
import { EXIT, say } from './terminal.js';

limitHeapGrowth();
speakOfFlags();

const program = new Command('autoreason')
  .description("Refines an LLM's output, durably: a crash, a rate limit or an unreadable judge costs no finished work.")
  .version(JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version)
  .exitOverride()
  .configureOutput({ outputError: (text) => say(`${text.trim().replaceAll('\n', ' ')} (see --help)`) });
for (const register of COMMANDS) register(program);
program.hook('preSubcommand', async (_, command) => {
  if (!command.options.some(({ long }) => long === '--strategy') || !hasConfig()) return;
  const args = process.argv.slice(2);
  await (await import('./plugin-flags.js')).addPluginFlags(command, args).catch((error) => {
    if (!args.includes('--help') && !args.includes('-h')) throw error;
    say(`warning: ${messageOf(error)}`);
  });
});

// A reader such as `head` may close the pipe early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = report(error);
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.result : EXIT.badInput;
  const isExpected = error instanceof InputError || error instanceof SetupError;
  say(`error: ${messageOf(error).replace(/\s*\n\s*/g, ' ')}`);
  if (!isExpected)
    say(process.env.AUTOREASON_LOG ? String((error as Error).stack) : 'Set AUTOREASON_LOG=debug for details.');
  return error instanceof InputError ? EXIT.badInput : EXIT.failed;
}

/** The config's parser is slow to load, so it is loaded only if there is a config. */
function hasConfig(): boolean {
  return process.argv.some((word) => /^--config(=|$)/.test(word)) || defaultConfigPath(process.env) !== undefined;
}
