import { type Command, Option } from 'commander';
import { defaultConfigPath } from '../../config/config-path.js';
import { advise as adviseOn, type Situation, TASK_KINDS } from '../../core/advice/advisor.js';
import { TIERS } from '../../core/advice/model-tiers.js';
import { type Flags, number, readingFlags } from '../flags.js';
import { print, printJson, say } from '../terminal.js';

export function advise(program: Command): void {
  readingFlags(program.command('advise').description('pick a strategy for a task and a model'))
    .addOption(new Option('--tier <tier>', 'how strong the author model is').choices(TIERS))
    .option('--model <name>', 'look its tier up')
    .addOption(new Option('--kind <kind>', `the kind of task (default: ${TASK_KINDS[0]})`).choices(TASK_KINDS))
    .option('--verifiable', 'a program can tell a right answer from a wrong one')
    .option('--solved-first-try', 'the model gets such tasks right at once')
    .option('--constrained', 'the task fixes its facts, deliverable, structure or changes')
    .option('--rubric', 'the task has named criteria')
    .option('--max-calls <n>', 'the calls that you can afford', number)
    .action(async (flags: Flags<Situation>) => {
      const advice = adviseOn({ ...flags, ...(flags.tier ? {} : await modelAndTiers(flags)) });
      if (flags.json) return printJson(advice);
      const { strategy, reason, calls, judges, alternative } = advice;
      const lines = [
        `${strategy}: ${reason}`,
        `Likely cost: ${calls.min === calls.max ? calls.min : `${calls.min} to ${calls.max}`} ${calls.max === 1 ? 'call' : 'calls'}.`,
        judges && `Judges: ${judges}`,
        alternative && `Or ${alternative.strategy}: ${alternative.reason}`,
      ];
      await print(`${lines.filter(Boolean).join('\n')}\n`);
    });
}

/** The config's parser is slow to load, so it is loaded only if there is a config. */
async function modelAndTiers({ model, config }: Flags<Situation>): Promise<Pick<Situation, 'model' | 'tiers'>> {
  if (!config && !defaultConfigPath(process.env))
    return { model: model ?? (process.env.AUTOREASON_MODEL || undefined) };
  const { settings, tiers } = (await import('../../config/config.js')).loadConfig(config, process.env, say);
  return { model: model ?? settings.authorModel ?? settings.model, tiers };
}
