import { z } from 'zod';
import { text } from '../core/settings/values.js';

const webhook = z.strictObject({
  url: z.url({ protocol: /^https?$/ }).describe('Gets each notice as a POST of JSON.'),
  secretEnv: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, 'Name the variable that holds the secret, and not the secret itself')
    .optional()
    .describe('The variable that holds the secret with which notices are signed, as Standard Webhooks defines.'),
});

const command = z.strictObject({
  command: z
    .union([text, z.array(z.string()).min(1)])
    .describe('A shell command, or a program and its arguments. It gets the notice on standard input.'),
});

export const notifySchema = z
  .array(z.union([webhook, command], 'Give { url, secretEnv } with an http or https address, or { command }.'))
  .describe('Who is told when a job ends, fails, parks or awaits review.');

export type NotifyEntry = z.infer<typeof notifySchema>[number];

export type NoticeTarget = NotifyEntry & {
  /** The config's folder, where a command runs. */
  folder: string;
};
