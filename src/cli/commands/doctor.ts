import type { Command } from 'commander';
import { collect, type Flags, readingFlags } from '../flags.js';
import { EXIT, print, printJson } from '../terminal.js';
import { withClient } from '../with-client.js';

export function doctor(program: Command): void {
  readingFlags(program.command('doctor').description('check Node, Temporal, the config, and each provider and model'))
    .option(
      '--model <name>',
      "check this model as well as the config's; repeatable. Each gets one call of a few tokens",
      collect,
    )
    .action((flags: Flags<{ model?: string[] }>) =>
      withClient(flags, async (client) => {
        const findings = await client.doctor(flags.model);
        const lines = findings.map(({ status, subject, message }) => `${status.padEnd(4)}  ${subject}: ${message}\n`);
        await (flags.json ? printJson(findings) : print(lines.join('')));
        return findings.some(({ status }) => status === 'fail') ? EXIT.failed : EXIT.result;
      }),
    );
}
