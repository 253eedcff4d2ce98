import { z } from 'zod';
import { InputError } from '../core/errors.js';
import { count, duration } from '../core/settings/values.js';
import { parseDuration } from '../core/text/duration.js';
import type { Environment } from '../files/folders.js';

const variable = z
  .string()
  .regex(
    /^[A-Za-z_][A-Za-z0-9_]*$/,
    'expected the name of an environment variable. Put the key itself in that variable.',
  );

const limitsSchema = z
  .strictObject({
    requestsPerMinute: z.number().positive().describe('Calls are spaced evenly. On a fleet it holds across workers.'),
    tokensPerMinute: count(1).describe('For each worker. A call counts as its prompt and its reply cap until it ends.'),
    maxConcurrent: count(1).describe('Calls at once, for each worker. Default: it adapts to what the provider takes.'),
  })
  .partial();

export type Limits = z.infer<typeof limitsSchema>;

export const providerSchema = z
  .strictObject({
    baseUrl: z
      .url({ protocol: /^https?$/ })
      .describe('The address before /chat/completions, or before /messages. Its query is kept.'),
    api: z.enum(['chat', 'anthropic']).describe("OpenAI's Chat Completions, or Anthropic's Messages. Default: chat."),
    apiKeyEnv: variable.describe('The environment variable that holds the key. Leave it out for a keyless server.'),
    headers: z.record(z.string(), z.string()).describe('Further headers, for this provider alone.'),
    headersEnv: z.record(z.string(), variable).describe('Secret headers, each from an environment variable.'),
    ...limitsSchema.shape,
    constrained: z
      .boolean()
      .describe('Hold ballots and feedback to a grammar from the first attempt. For small models.'),
    stream: z
      .boolean()
      .describe(
        'Ask for replies as streams, so that no gateway cuts a silent connection. Default: true for hosted providers.',
      ),
    cacheMarks: z
      .enum(['anthropic', 'openai', 'none'])
      .describe("Whose cache breakpoints its models take. Default: known from the API and the model's name."),
    callTimeout: duration.describe('The deadline of one call. Default: 30m.'),
    flexWait: duration.describe(
      'How much longer than `callTimeout` a flex call may take, since it is queued. Default: 1h.',
    ),
    batchWait: duration.describe('The longest that a call waits for others to join its batch. Default: 30s.'),
    batchPoll: duration.describe('How often the provider is asked whether a batch has ended. Default: 30s.'),
    parkAfter: duration.describe(
      'How long an outage, or a rate limit that lets nothing through, may last before the run parks. Default: 30m.',
    ),
    detectTruncation: z
      .boolean()
      .describe('Park if far fewer prompt tokens are reported than were sent. Default: true.'),
  })
  .partial();

export type ProviderSettings = z.infer<typeof providerSchema>;

type Api = NonNullable<ProviderSettings['api']>;

export const DEFAULT_PROVIDER = 'openai';
export const LOCAL_PROVIDER = 'local';

const PRESETS: Record<string, ProviderSettings> = {
  openai: { baseUrl: 'https://api.openai.com/v1', apiKeyEnv: 'OPENAI_API_KEY' },
  openrouter: { baseUrl: 'https://openrouter.ai/api/v1', apiKeyEnv: 'OPENROUTER_API_KEY' },
  anthropic: { baseUrl: 'https://api.anthropic.com/v1', apiKeyEnv: 'ANTHROPIC_API_KEY' },
  gemini: { baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai', apiKeyEnv: 'GEMINI_API_KEY' },
  ollama: { baseUrl: 'http://127.0.0.1:11434/v1', constrained: true },
  // Its address is known only once it has started.
  local: { baseUrl: 'http://127.0.0.1', constrained: true, maxConcurrent: 1 },
};

/** Another address for one of these is a proxy in front of it. For `openai` it may be any server. */
const HOSTED_PRESETS = ['openrouter', 'anthropic', 'gemini'];

/** Gemini's compatible path takes no files, and the others sell no batches. */
const WITHOUT_BATCHES = ['openrouter', 'gemini', 'ollama', LOCAL_PROVIDER];

/** A provider as a worker calls it. It holds secrets, so it never leaves the worker. */
export interface Provider extends Limits {
  name: string;
  baseUrl: string;
  api: Api;
  keyVariable?: string;
  /** A variable that must be set, and is not. */
  missingVariable?: string;
  headers: Record<string, string>;
  secrets: string[];
  constrained: boolean;
  /** A public service, and not a server of the user's own. */
  hosted: boolean;
  stream: boolean;
  cacheMarks?: ProviderSettings['cacheMarks'];
  callTimeoutMs: number;
  flexWaitMs: number;
  parkAfterMs: number;
  detectTruncation: boolean;
  /** Absent if it is known to have no Batch API that we speak. */
  batch?: { api: Api; headers: Record<string, string>; waitMs: number; pollMs: number };
}

export type Providers = ReadonlyMap<string, Provider>;

export function resolveProviders(
  configured: Record<string, ProviderSettings>,
  env: Environment,
  limits: Limits = {},
): Providers {
  const names = new Set([...Object.keys(PRESETS), ...Object.keys(configured)]);
  return new Map([...names].map((name) => [name, resolveProvider(name, { ...configured[name], ...limits }, env)]));
}

function resolveProvider(name: string, own: ProviderSettings, env: Environment): Provider {
  const fromEnv = name === DEFAULT_PROVIDER && env.OPENAI_BASE_URL ? { baseUrl: env.OPENAI_BASE_URL } : {};
  const settings = { ...PRESETS[name], ...own, ...fromEnv };
  const { baseUrl, api = 'chat', apiKeyEnv, headersEnv = {} } = settings;
  if (!baseUrl) throw new InputError(`The provider "${name}" has no baseUrl. Add one in the config file.`);
  if (!providerSchema.shape.baseUrl.safeParse(baseUrl).success) {
    throw new InputError('OPENAI_BASE_URL is not an address. Write it as http://host:port/v1.');
  }
  const { username, password } = new URL(baseUrl);
  if (username || password) {
    throw new InputError(
      `The address of "${name}" holds a user or a password. Remove it, and use apiKeyEnv or headersEnv.`,
    );
  }
  const read = (variable: string): string | undefined => env[variable]?.trim() || undefined;
  const key = apiKeyEnv && read(apiKeyEnv);
  const isPresetAddress = baseUrl === PRESETS[name]?.baseUrl;
  const needed = [
    ...(apiKeyEnv && (own.apiKeyEnv || isPresetAddress) ? [apiKeyEnv] : []),
    ...Object.values(headersEnv),
  ];
  const secretHeaders = Object.entries(headersEnv).map(([header, variable]) => [header, read(variable) ?? ''] as const);
  const account = name === DEFAULT_PROVIDER && isPresetAddress ? openAiAccount(env) : {};
  const hosted = HOSTED_PRESETS.includes(name) || (new URL(baseUrl).protocol === 'https:' && !isLoopback(baseUrl));
  const headersFor = (spoken: Api): Record<string, string> => ({
    ...account,
    ...(key && (spoken === 'anthropic' ? { 'x-api-key': key } : { authorization: `Bearer ${key}` })),
    ...settings.headers,
    ...Object.fromEntries(secretHeaders),
  });
  // Anthropic's compatible path sells no batches, so they go through its own API.
  const batchApi = settings.api ?? (name === 'anthropic' ? 'anthropic' : api);
  const batch = {
    api: batchApi,
    headers: headersFor(batchApi),
    waitMs: parseDuration(settings.batchWait ?? '30s') ?? 0,
    pollMs: parseDuration(settings.batchPoll ?? '30s') ?? 0,
  };
  return {
    name,
    baseUrl,
    api,
    keyVariable: apiKeyEnv,
    missingVariable: needed.find((variable) => !read(variable)),
    headers: headersFor(api),
    secrets: [key, ...secretHeaders.map(([, value]) => value.replace(/^bearer /i, ''))].flatMap(
      (secret) => secret || [],
    ),
    requestsPerMinute: settings.requestsPerMinute,
    tokensPerMinute: settings.tokensPerMinute,
    maxConcurrent: settings.maxConcurrent,
    constrained: settings.constrained ?? false,
    hosted,
    stream: settings.stream ?? hosted,
    cacheMarks: settings.cacheMarks,
    callTimeoutMs: parseDuration(settings.callTimeout ?? '30m') ?? 0,
    flexWaitMs: parseDuration(settings.flexWait ?? '1h') ?? 0,
    parkAfterMs: parseDuration(settings.parkAfter ?? '30m') ?? 0,
    detectTruncation: settings.detectTruncation ?? true,
    batch: WITHOUT_BATCHES.includes(name) ? undefined : batch,
  };
}

export function isLoopback(url: string): boolean {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
}

function openAiAccount({ OPENAI_ORG_ID, OPENAI_PROJECT_ID }: Environment): Record<string, string> {
  return {
    ...(OPENAI_ORG_ID && { 'openai-organization': OPENAI_ORG_ID }),
    ...(OPENAI_PROJECT_ID && { 'openai-project': OPENAI_PROJECT_ID }),
  };
}

/** `PROVIDER:NAME` if PROVIDER is known. Anything else, such as `llama3.1:8b`, goes whole to the default provider. */
export function locateModel(reference: string, providers: Providers): { provider: Provider; model: string } {
  const [prefix = '', ...rest] = reference.split(':');
  const named = rest.length > 0 || prefix === LOCAL_PROVIDER ? providers.get(prefix) : undefined;
  if (named) return { provider: named, model: rest.join(':') };
  return { provider: providers.get(DEFAULT_PROVIDER) as Provider, model: reference };
}

/** The lowest limit on requests a minute among these models' providers. */
export function slowestLimit(references: string[], providers: Providers): number {
  const limits = references.map((reference) => locateModel(reference, providers).provider.requestsPerMinute);
  return Math.min(...limits.map((limit) => limit ?? Number.POSITIVE_INFINITY));
}

export function missingKeyMessage({ name, missingVariable }: Provider): string {
  const other = name === DEFAULT_PROVIDER ? ', or OPENAI_BASE_URL for another endpoint' : '';
  return `The provider ${name} needs a key, and ${missingVariable} is not set. Set it${other}.`;
}
