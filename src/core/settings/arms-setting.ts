import { z } from 'zod';
import { type Setting, type SettingsTable, type ShapeOf, schemaOf } from './setting.js';

/** What decides how results are scored, or how the job as a whole is run. No arm may have its own. */
const OF_EVERY_ARM = [
  ...['checks', 'maxWords', 'preset', 'tests', 'language', 'answer', 'checkerModel', 'evaluatorModel', 'evaluators'],
  ...['maxCalls', 'maxTotalTokens', 'maxCost', 'maxTime', 'sameTokens', 'serviceTier', 'finishBy', 'seed'],
  ...['strategies', 'perStrategy', 'arms', 'bySection', 'sectionSize', 'approval', 'evaluate'],
  ...['tier', 'kind', 'verifiable', 'tag'],
] as const;

type ArmSchema<Table extends SettingsTable> = z.ZodObject<
  Omit<ShapeOf<Table>, (typeof OF_EVERY_ARM)[number]>,
  z.core.$strict
>;

const armName = z.string().regex(/^\S[^\p{Cc}]{0,59}$/u, "An arm's name takes one line of up to 60 characters");
const refused = z.never('It holds for every arm alike. Give it as a flag, or beside "arms".').optional();

/** The setting `arms`, in which an arm may hold those of the table's settings that change how a result is made. */
export function armsSetting<Table extends SettingsTable>(
  table: Table,
): Setting<z.ZodRecord<typeof armName, ArmSchema<Table>>> {
  const arm = schemaOf(table).extend(
    Object.fromEntries(OF_EVERY_ARM.map((name) => [name, refused])),
  ) as unknown as ArmSchema<Table>;
  const hasTwoToTen = (arms: object): boolean => Object.keys(arms).length >= 2 && Object.keys(arms).length <= 10;
  return {
    schema: z.record(armName, arm).refine(hasTwoToTen, 'Give from 2 to 10 arms, each as its name and its settings.'),
    group: 'comparison',
    description:
      'For `compare`, in place of `strategies`: the name and the settings of each arm, which outrank all others. The flag takes a YAML file.',
  };
}
