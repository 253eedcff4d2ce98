export const error = (status, body, headers) => ({ status, headers, body: { error: body } });
export const gemini = (code, status, message, ...details) => ({
  status: code,
  body: [{ error: { code, status, message, details } }],
});
const page = (status) => ({
  status,
  headers: { 'content-type': 'text/html' },
  body: '<html><title>Proxy says 401 quota</title></html>',
});
const limited = (headers) => error(429, { message: 'Slow down.', type: 'requests' }, headers);

/** What providers answer, by what the product must do: [name, answer, the wait that it asks for]. */
export const COOL_DOWN = [
  ['Retry-After in seconds', limited({ 'retry-after': '2' }), 2000],
  ['retry-after-ms, before Retry-After', limited({ 'retry-after-ms': '350', 'retry-after': '1' }), 350],
  [
    'the reset of the spent limit',
    limited({
      'x-ratelimit-reset-requests': '6m0s',
      'x-ratelimit-remaining-requests': '0',
      'x-ratelimit-reset-tokens': '9h',
      'x-ratelimit-remaining-tokens': '5',
    }),
    360_000,
  ],
  [
    'a duration in the message',
    error(429, { message: 'Limit 402 reached for key. Please try again in 1m2.5s.' }),
    62_500,
  ],
  ['Retry-After, as LiteLLM passes it on', limited({ 'llm_provider-retry-after': '3' }), 3000],
  ['no hint', limited(), null],
  [
    'Gemini, which speaks of billing',
    gemini(429, 'RESOURCE_EXHAUSTED', 'You exceeded your current quota, please check your plan and billing details.', {
      retryDelay: '37s',
    }),
    37_000,
  ],
  [
    '402 with Retry-After',
    error(402, { message: 'Insufficient credits for requests in flight.' }, { 'retry-after': '1' }),
    1000,
  ],
  ['429 inside a 200', error(200, { code: 429, message: 'Upstream is limited.' }), null],
];

/** A success that holds neither a reply nor an error. */
export const EMPTY_SUCCESS = [
  ['an empty 200', { status: 200, body: '' }],
  ['no choices', { status: 200, body: { id: 'x', choices: [] } }],
  ['no message', { status: 200, body: { choices: [{ finish_reason: 'stop' }] } }],
];

export const BACK_OFF = [
  ...[408, 409, 500, 502, 503, 529].map((status) => [
    String(status),
    error(status, { message: 'Invalid API key? No: overloaded, 401 times.' }),
  ]),
  ...[200, 403, 502].map((status) => [`a page with ${status}`, page(status)]),
  ...EMPTY_SUCCESS,
  ['502 inside a 200', error(200, { code: 502, message: 'Upstream failed.' })],
];

export const PARK = [
  ['key', error(401, { message: 'Incorrect API key provided.', code: 'invalid_api_key' })],
  ['key', error(403, { message: 'Forbidden.' })],
  ['key', error(200, { code: 401, message: 'No auth.' })],
  ['key', gemini(400, 'INVALID_ARGUMENT', 'Pass a better one.', { reason: 'API_KEY_INVALID' })],
  ['key', error(400, { message: 'No connected db.', type: 'no_db_connection', param: null, code: '400' })],
  ['model', error(400, { message: '/chat/completions: Invalid model name passed in model=x.', code: '400' })],
  ['model', error(404, { message: 'model "x" not found, try pulling it first' })],
  ['model', { status: 404, body: { object: 'error', message: 'The model `x` does not exist.', code: 404 } }],
  ['model', error(400, { message: 'x/y is not a valid model ID', code: 400 })],
  ['credit', error(429, { message: 'Quota.', code: '429', provider_specific_fields: { code: 'insufficient_quota' } })],
  ['credit', error(402, { message: 'Insufficient credits.' })],
  [
    'credit',
    error(429, { message: 'You exceeded your quota.', type: 'insufficient_quota', code: 'credit_balance_exhausted' }),
  ],
  [
    'credit',
    error(400, { message: 'You have reached your specified API usage limits.', type: 'invalid_request_error' }),
  ],
  ['credit', error(400, { message: 'Your workspace has hit its monthly spend limit.' })],
  ['setup', error(400, { message: 'Something new.' })],
  ['setup', { status: 308, headers: { location: '/elsewhere' } }],
];

export const TOO_LARGE = [
  error(400, { message: 'Too much.', code: 'context_length_exceeded' }),
  error(400, { message: 'prompt is too long: 210000 tokens > 200000 maximum' }),
  {
    status: 400,
    body: {
      object: 'error',
      message: "'max_tokens' is too large: 4096. This model's maximum context length is 8192 tokens.",
    },
  },
  gemini(
    400,
    'INVALID_ARGUMENT',
    'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).',
  ),
  error(429, {
    message: 'Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 45000.',
    code: 'rate_limit_exceeded',
  }),
  page(413),
];

/** Answered, and billed, but no answer. */
export const UNUSABLE = [
  ...['length', 'content_filter', 'error', 'abort', null].map((finishReason) => ({ finishReason })),
  { content: null, message: { refusal: 'I cannot.' } },
  { content: '', message: { reasoning_content: 'Long thoughts.' } },
  { content: '<think>Never closed' },
];
