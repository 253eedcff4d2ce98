import { z } from 'zod';
import { duration, name, text } from '../core/settings/values.js';

const commandSchema = z.strictObject({
  run: text.describe(
    'A shell command. It gets the draft on standard input, and as the file named by $AUTOREASON_DRAFT.',
  ),
  file: z
    .string()
    .regex(/^\w[\w.-]*$/)
    .optional()
    .describe('The name of that file. Default: draft.txt.'),
  timeout: duration.optional().describe('Default: 60s.'),
  sandbox: z
    .boolean()
    .optional()
    .describe('Run it in the sandbox, beside that file. Set this if it runs the draft as code.'),
});

/** Commands that a run may name as checks. They are the worker's settings, and never travel in a workflow. */
export const commandsSchema = z.record(name, z.union([text, commandSchema]));

export type Command = z.infer<typeof commandSchema> & {
  /** The folder of the file that declares it, where it runs. */
  folder: string;
};

export function resolveCommands(
  declared: z.infer<typeof commandsSchema> = {},
  folder: string,
): Record<string, Command> {
  return Object.fromEntries(
    Object.entries(declared).map(([key, command]) => [
      key,
      { ...(typeof command === 'string' ? { run: command } : command), folder },
    ]),
  );
}
