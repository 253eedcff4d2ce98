import { resolve } from 'node:path';
import type { McpVerifierSettings } from '../../config/verifiers.js';
import type { Verification } from '../../core/checks/verification.js';
import { SetupError } from '../../core/errors.js';
import { which } from '../../local/programs.js';
import type { McpServer, ToolReply } from './mcp-call.js';
import { CHECK_INSTRUCTIONS, SEARCH_INSTRUCTIONS, type Verifier, type VerifierContext } from './verifier.js';

/** A shorter value is a setting such as "1" or "true", and hiding it would garble the evidence. */
const SHORTEST_SECRET = 8;

export function mcpVerifier(settings: McpVerifierSettings, context: VerifierContext): Verifier {
  const { search = false, language = 'text', tokenEnv, headersEnv = {}, passEnv = [] } = settings;
  const instructions = settings.instructions ?? (search ? SEARCH_INSTRUCTIONS : CHECK_INSTRUCTIONS);
  const secrets = [...(tokenEnv ? [tokenEnv] : []), ...Object.values(headersEnv), ...passEnv];
  // Evidence goes into history and prompts, and servers do repeat a key in their errors.
  const redact = (text: string): string =>
    secrets.reduce((rest, name) => {
      const value = context.env[name]?.trim() ?? '';
      return value.length < SHORTEST_SECRET ? rest : rest.replaceAll(value, `[${name}]`);
    }, text);
  return {
    info: { instructions, language, search },
    prepare: async () => serverOf(settings, context),
    async run(input, signal) {
      const server = serverOf(settings, context);
      // The SDK is slow to load, and most runs never need it.
      const { callTool } = await import('./mcp-call.js');
      const reply = await callTool(server, settings, input, signal).catch((error: unknown) => {
        if (error instanceof Error && !signal?.aborted) error.message = redact(error.message);
        throw error;
      });
      return { status: statusOf(reply, search), evidence: redact(reply.text) || 'The tool returned nothing.' };
    },
  };
}

function serverOf(settings: McpVerifierSettings, { env, baseFolder }: VerifierContext): McpServer {
  const read = (name: string): string => {
    const value = env[name]?.trim();
    if (!value) throw new SetupError(`${name} is not set, and the MCP tool ${settings.tool} needs it. Set it.`);
    return value;
  };
  if (settings.url) {
    const headers = Object.entries(settings.headersEnv ?? {}).map(([header, name]) => [header, read(name)]);
    if (settings.tokenEnv) headers.push(['Authorization', `Bearer ${read(settings.tokenEnv)}`]);
    return { url: new URL(settings.url), headers: Object.fromEntries(headers) };
  }
  const [program = '', ...args] = settings.command ?? [];
  const path = which(/[\\/]/.test(program) ? resolve(baseFolder, program) : program, env);
  // On Windows the SDK also finds .cmd files, such as npx.
  if (!path && process.platform !== 'win32') {
    throw new SetupError(`The MCP server ${program} was not found. Install it, or put its folder on PATH.`);
  }
  const variables = Object.fromEntries((settings.passEnv ?? []).map((name) => [name, read(name)]));
  return { command: path ?? program, args, cwd: baseFolder, env: variables };
}

/** Many tools report a failed check in a call that succeeds, so the usual forms of a negative result count as failures. */
function statusOf({ isError, text, value }: ToolReply, search: boolean): Verification['status'] {
  if (search) return isError ? 'INCONCLUSIVE' : /^(\[\]|)$/.test(text) ? 'FAILED' : 'SUCCESS';
  if (isError || value === false) return 'FAILED';
  const fields = Object(value) as Record<string, unknown>;
  const status = String(fields.status).toUpperCase();
  if (['INCONCLUSIVE', 'TIMEOUT', 'UNKNOWN'].includes(status)) return 'INCONCLUSIVE';
  const failed =
    ['FAILED', 'FAILURE', 'FAIL', 'ERROR'].includes(status) ||
    ['ok', 'passed', 'success', 'valid', 'verified'].some((name) => fields[name] === false) ||
    ['exit_code', 'exitCode', 'returncode'].some((name) => Number(fields[name] ?? 0) !== 0);
  return failed ? 'FAILED' : 'SUCCESS';
}
