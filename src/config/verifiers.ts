import { z } from 'zod';

const text = z.string().min(1);
const command = z.array(text, 'Give a list such as [lean, "{file}"]; no shell reads it').min(1);
const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, not its value');
const seconds = z.number().positive().max(3600);

const forTheModel = {
  instructions: text.optional().describe('Tells the model what to put in its fenced block, and what makes it pass.'),
  language: z
    .string()
    .regex(/^[\w+#.-]+$/, 'Give one word, such as python')
    .optional()
    .describe('The language of the fenced block. Default: text.'),
};

const commandVerifier = z
  .strictObject({
    type: z.literal('command'),
    command: command.describe(
      'A program and its arguments. It reads the block on standard input, or from the file that {file} stands for. Exit status 0 is a pass.',
    ),
    file: z
      .string()
      .regex(/^\w[\w.-]*$/, 'Give a plain file name, such as Main.lean')
      .optional()
      .describe('The name of that file, for programs that mind its extension. Default: input.txt.'),
    readOnly: z
      .array(text)
      .optional()
      .describe('Files and folders that the program needs, such as its libraries. The model can read them too.'),
    seconds: seconds.optional().describe('The time allowed for one check. Default: 10.'),
    memoryMb: z.int().min(32).optional().describe('The memory allowed for one check. Default: 1024.'),
    ...forTheModel,
  })
  .describe('A program that runs in the sandbox.');

const mcpVerifier = z
  .strictObject({
    type: z.literal('mcp'),
    tool: text.describe('The name of the tool.'),
    command: command.optional().describe('Starts a server that speaks over stdio. It runs outside the sandbox.'),
    passEnv: z
      .array(variable)
      .optional()
      .describe('Variables to hand to that server, which otherwise gets only PATH, HOME and the like.'),
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe('The address of a server that speaks Streamable HTTP.'),
    tokenEnv: variable.optional().describe('The variable that holds its bearer token.'),
    headersEnv: z
      .record(z.string().regex(/^[\w-]+$/), variable)
      .optional()
      .describe('Further headers, each with the variable that holds its value.'),
    argument: text.optional().describe("The argument that takes the block. Default: the tool's only required one."),
    arguments: z.record(z.string(), z.json()).optional().describe('Fixed values for its other arguments.'),
    search: z.boolean().optional().describe('True for a search tool, whose block is a query. Default: false.'),
    seconds: seconds.optional().describe('The time allowed to connect and make one call. Default: 60.'),
    ...forTheModel,
  })
  .refine(({ command, url }) => !command !== !url, 'Give either command or url')
  .refine(({ url, tokenEnv, headersEnv }) => url || !(tokenEnv || headersEnv), 'tokenEnv and headersEnv need url')
  .refine(({ command, passEnv }) => command || !passEnv, 'passEnv needs command')
  .describe('A tool of an MCP server.');

const folderVerifier = z
  .strictObject({
    type: z.literal('folder'),
    path: text.describe('A folder of text documents. Hidden files and links are left out.'),
    instructions: forTheModel.instructions,
  })
  .describe('A keyword search of documents, for research.');

export const verifiersSchema = z
  .record(
    z.string().regex(/^[A-Za-z][\w-]{0,63}$/, 'Use letters, digits, - and _, starting with a letter'),
    z.discriminatedUnion('type', [commandVerifier, mcpVerifier, folderVerifier]),
  )
  .describe('Verifiers by name, beside python_interpreter and javascript. Paths are relative to this file.');

export type DeclaredVerifiers = z.infer<typeof verifiersSchema>;
export type CommandVerifierSettings = z.infer<typeof commandVerifier>;
export type McpVerifierSettings = z.infer<typeof mcpVerifier>;
export type FolderVerifierSettings = z.infer<typeof folderVerifier>;
