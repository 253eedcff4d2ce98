import { seededRandom } from '../../src/core/random.js';

// `npm run soak` sets more rounds, and more jobs and kills in each.
const { SOAK_ROUNDS = 1, SOAK_SEED = 1 } = process.env;
export const SEEDS = Array.from({ length: Number(SOAK_ROUNDS) }, (_, round) => Number(SOAK_SEED) + round);

/** Dollars for a million tokens, by the end of a model's name. */
export const RATES = {
  own: { input: 2, cachedInput: 0.5, output: 8 },
  spare: { input: 5, cachedInput: 5, output: 30 },
};

const gateway = (status) => ({ status, body: '<html>The origin took too long.</html>' });

/** The provider does the work, and the answer never arrives. */
export const LOST = [{ cut: 'before' }, { cut: 'midway' }, gateway(504), gateway(524)];
/** Answered and billed, with nothing that can be used. */
export const WASTED = [
  { finishReason: 'length' },
  { finishReason: 'content_filter' },
  { content: '' },
  { content: null, message: { refusal: 'I cannot.' } },
];
/** Refused before any work. */
export const REFUSED = [
  { status: 429, headers: { 'retry-after-ms': '150' } },
  { status: 500 },
  { status: 503 },
  { status: 402 },
  { status: 401 },
];

/**
 * A provider's own books, kept with none of the product's code. Models are named `ACCOUNT-own` and `ACCOUNT-spare`.
 * A request is billed as it arrives, for any number of tokens that its prompt and its reply cap allow.
 */
export function books(seed) {
  const accounts = new Map();
  return {
    /** `faults` are met by `rate` of the requests. Each request that takes the bill past `cap` goes into `overdrafts`. */
    open(name, { faults = [], rate = 0 }) {
      const account = { faults, rate, bill: { calls: 0, tokens: 0, cost: 0 }, cap: {}, overdrafts: [], prompts: [] };
      accounts.set(name, { account, random: seededRandom(seed, name, 'provider') });
      return account;
    },

    script({ model, prompt, body }) {
      const [, name, kind] = /^(.+)-(own|spare)$/.exec(model);
      const { account, random } = accounts.get(name);
      account.prompts.push(prompt);
      const fault = random() < account.rate ? account.faults[Math.floor(random() * account.faults.length)] : undefined;
      if (REFUSED.includes(fault)) return fault;

      const upTo = (most) => (random() < 0.2 ? most : Math.ceil(most * (0.3 + 0.7 * random())));
      const input = upTo(Buffer.byteLength(prompt));
      const output = upTo(body.max_tokens);
      const cached = random() < 0.3 ? Math.floor(input / 2) : 0;
      const rates = RATES[kind];
      account.bill.calls++;
      account.bill.tokens += input + output;
      account.bill.cost += ((input - cached) * rates.input + cached * rates.cachedInput + output * rates.output) / 1e6;
      if (Object.entries(account.cap).some(([part, cap]) => account.bill[part] > cap + 1e-9))
        account.overdrafts.push({ bill: { ...account.bill }, cap: account.cap });

      if (LOST.includes(fault)) return fault;
      const usage = {
        prompt_tokens: input,
        completion_tokens: output,
        prompt_tokens_details: { cached_tokens: cached },
      };
      return { ...fault, usage };
    },
  };
}

/** What the product says that a job has spent, lost calls included. */
export function spent({ calls, inputTokens, outputTokens, cost, lost = { calls: 0, tokens: 0, cost: 0 } }) {
  return { calls: calls + lost.calls, tokens: inputTokens + outputTokens + lost.tokens, cost: cost + lost.cost };
}
