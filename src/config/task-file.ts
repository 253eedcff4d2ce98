import { dirname, extname, resolve } from 'node:path';
import { z } from 'zod';
import { InputError } from '../core/errors.js';
import { MAX_DOCUMENT_BYTES } from '../core/limits.js';
import type { RunRequest } from '../core/settings/settings.js';
import { validate } from '../core/settings/validate.js';
import { text } from '../core/settings/values.js';
import { isOneSlot, namesIn } from '../core/text/row-template.js';
import type { TextOptions } from '../files/encoding.js';
import { readTextFile } from '../files/text.js';
import { BUILT_IN_REGISTRY, type Registry } from '../strategies/registry.js';
import { type Command, commandsSchema, resolveCommands } from './commands.js';
import { MAX_TEXT_FILE_BYTES, parseSettings, readArmPrompts, readPrompts } from './settings-file.js';

const ownKeys = {
  task: text.optional().describe('The task, in a YAML file. In Markdown it is the text below the front matter.'),
  draft: z.string().optional().describe('The path of a document to start from.'),
  reference: z.string().optional().describe('The path of ground truth, which only the critic sees.'),
  commands: commandsSchema.optional().describe('Commands that `checks.commands` may name. Local runs only.'),
};

export const taskFileSchema = BUILT_IN_REGISTRY.schemas.settings.extend(ownKeys);

export interface TaskOptions extends TextOptions {
  /** It says which settings there are. Default: the built-in strategies. */
  registry?: Registry;
  /** It is a batch's template, so a setting may hold `{{column}}` in place of its value, to be checked for each row. */
  isTemplate?: boolean;
}

export interface TaskFile {
  request: Partial<RunRequest>;
  /** Whoever runs a task file is trusted as the operator, so these commands go to the job's own worker. */
  commands: Record<string, Command>;
  /** The absolute path of the file that `draft` names. */
  draftPath?: string;
  /** The same for `reference`. */
  referencePath?: string;
}

/** A block between rules counts as front matter only if it starts like YAML, since Markdown may open with a rule. */
const FRONT_MATTER = /^\s*---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*(?:[\w$"'-]+:|---))([\s\S]*?)^(?:---|\.\.\.)[ \t]*$/my;

export function readTaskFile(path: string, options: TaskOptions = {}): TaskFile {
  const content = readTextFile(path, MAX_TEXT_FILE_BYTES, options);
  const folder = dirname(resolve(path));
  return ['.yaml', '.yml'].includes(extname(path).toLowerCase())
    ? taskOf(parseSettings(content, path), '', path, folder, options)
    : parseTask(content, path, folder, options);
}

/** Text or Markdown, with settings in its front matter. Paths in it are relative to `folder`. */
export function parseTask(content: string, source: string, folder: string, options: TaskOptions): TaskFile {
  FRONT_MATTER.lastIndex = 0;
  const [whole = '', yaml = ''] = FRONT_MATTER.exec(content) ?? [];
  return taskOf(
    parseSettings(yaml, `The front matter of ${source}`),
    content.slice(whole.length),
    source,
    folder,
    options,
  );
}

export function readDocumentFile(path: string, options: TextOptions): string {
  // UTF-16 may take twice the bytes of its text. The exact limit is applied after decoding.
  return readTextFile(path, 2 * MAX_DOCUMENT_BYTES + 2, options).trimEnd();
}

function taskOf(settings: object, body: string, source: string, folder: string, options: TaskOptions): TaskFile {
  const schema = options.registry?.schemas.settings.extend(ownKeys) ?? taskFileSchema;
  const slotted = slottedIn(schema, settings);
  const [name] = Object.keys(slotted);
  if (name && !options.isTemplate) {
    throw new InputError(
      `${source}: ${name} takes {{${namesIn(slotted[name])[0]}}} from a table's column. Use the file as the --template of "autoreason batch", or give a value.`,
    );
  }
  const plain = Object.fromEntries(Object.entries(settings).filter(([key]) => !Object.hasOwn(slotted, key)));
  const { task, draft, reference, prompts, commands, ...rest } = validate(schema, plain, source);
  const [inPath] = namesIn([draft, reference, prompts]);
  if (inPath) {
    throw new InputError(
      `${source}: a path holds {{${inPath}}}, but a cell never names a file. Put the text in the column, and use --draft-column or reference: "{{column}}".`,
    );
  }
  const draftPath = draft && resolve(folder, draft);
  const referencePath = reference && resolve(folder, reference);
  return {
    request: {
      ...rest,
      task: body.trim() || task?.trim(),
      draft: draftPath && readDocumentFile(draftPath, options),
      reference: referencePath && readDocumentFile(referencePath, options),
      prompts: readPrompts(prompts, folder, options),
      ...(rest.arms && { arms: readArmPrompts(rest.arms, folder, options) }),
      ...slotted,
    },
    commands: resolveCommands(commands, folder),
    draftPath,
    referencePath,
  };
}

/** The settings that make sense only once a row has filled them. Elsewhere braces may be plain text. */
function slottedIn(schema: z.ZodType, settings: object): Record<string, unknown> {
  const names = (schema.safeParse(settings, { reportInput: true }).error?.issues ?? [])
    .filter(({ code, input }) => (typeof input === 'string' || code === 'invalid_union') && namesIn(input).length > 0)
    .map(({ path }) => path.join('.'))
    // These are read or merged before there is a row.
    .filter((path) => !/^(checks$|prompts|commands|arms)/.test(path))
    .map((path) => path.split('.')[0]);
  const isSlotted = ([name, value]: [string, unknown]): boolean =>
    name === 'reference' ? isOneSlot(String(value)) : names.includes(name);
  return Object.fromEntries(Object.entries(settings).filter(isSlotted));
}
