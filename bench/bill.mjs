// The bill for the paper's recorded passes: live at the list price, against batches with caching and `thrifty`.
import { existsSync, readFileSync } from 'node:fs';
import { Autoreason } from 'autoreason';
import { startScriptedModel } from 'autoreason/testing';
import { startBatchProvider } from '../test/support/batch-provider.mjs';
import { here, inScratch, report } from './rig.mjs';

const path = process.argv[2] ?? here('../../shared/data/paper/passes.jsonl');
/** Dollars for a million tokens. */
const PRICE = { input: 3, cachedInput: 0.3, output: 15 };
const tokensOf = (text) => Math.ceil(Buffer.byteLength(text) / 4);

/** As OpenAI's implicit cache: the longest opening that an earlier prompt had, from 1,024 tokens, in steps of 128. */
function cachedTokens(prompt, earlier) {
  const shared = earlier.map((other) => {
    let length = 0;
    while (length < prompt.length && prompt[length] === other[length]) length++;
    return tokensOf(prompt.slice(0, length));
  });
  const tokens = Math.max(0, ...shared);
  return tokens < 1024 ? 0 : tokens - (tokens % 128);
}

/** Many recorded texts have their author's notes on its changes, before the document's title or after its end. */
function withoutNotes(text) {
  return text.slice(text.search(/^# /m)).split(/^\*\*Changes/m)[0];
}

/**
 * A writer gives its recorded text and, if it is asked again, that text without its notes. A judge gives its recorded
 * reasons, and its recorded ranking in this prompt's labels. `texts` are the versions as they were last given.
 */
function recordedReply(pass, { role, candidates }, state) {
  if (role === 'critic') return pass.critique;
  if (role !== 'judge') {
    const name = role === 'author' ? 'B' : 'AB';
    state.texts[name] = state.texts[name] ? withoutNotes(pass[name]) : pass[name];
    return `<document>\n${state.texts[name]}\n</document>`;
  }
  const { reply, ranking } = pass.judges[state.judged++];
  const labelOf = (name) => candidates.find(({ text }) => text.trim() === state.texts[name].trim()).label;
  return `${reply.replace(/^.*RANKING.*$/gm, '').trim()}\nRANKING: ${ranking.map(labelOf).join(', ')}`;
}

/** Runs each pass as a row, against an endpoint that keeps its own bill. */
async function play(passes, settings, { hasCache }) {
  const seen = passes.map(({ A }) => ({ prompts: [], judged: 0, texts: { A } }));
  const bill = { dollars: 0, calls: 0, cached: 0, saved: 0 };
  const model = await startScriptedModel({
    record: false,
    script(call) {
      const row = Number(/Document (\d+)\./.exec(call.prompt)[1]);
      const content = recordedReply(passes[row], call, seen[row]);
      const cached = hasCache ? cachedTokens(call.prompt, seen[row].prompts) : 0;
      const [input, output] = [tokensOf(call.prompt), tokensOf(content)];
      const list = ((input - cached) * PRICE.input + cached * PRICE.cachedInput + output * PRICE.output) / 1e6;
      seen[row].prompts.push(call.prompt);
      bill.dollars += call.headers['x-tier'] === 'batch' ? list / 2 : list;
      bill.calls++;
      bill.cached += cached;
      bill.saved += (cached * (PRICE.input - PRICE.cachedInput)) / 2e6;
      const usage = {
        prompt_tokens: input,
        completion_tokens: output,
        prompt_tokens_details: { cached_tokens: cached },
      };
      return { content, usage };
    },
  });
  const provider = await startBatchProvider(model.baseUrl);
  const config = { providers: { openai: { batchWait: '3s', batchPoll: '200ms' } }, prices: { simulated: PRICE } };
  const input = passes.map(({ A }, row) => ({ task: `Document ${row}. Improve it, and keep its purpose.`, draft: A }));
  try {
    return await inScratch(provider.baseUrl, async ({ env }) => {
      const client = new Autoreason({ env, config });
      const batch = await client.startBatch({ input, strategy: 'autoreason', maxPasses: 1, ...settings });
      const { usage } = await batch.result();
      const winners = [];
      for await (const { row, text } of batch.rows())
        winners.push(['A', 'B', 'AB'].find((name) => seen[row - 1].texts[name]?.trim() === text?.trim()));
      await client.close();
      return { ...bill, counted: usage.cost, winners, batches: provider.batches.length };
    });
  } finally {
    provider.close();
    await model.close();
  }
}

if (existsSync(path)) {
  const passes = readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse);
  const list = await play(passes, {}, { hasCache: false });
  const cheap = await play(passes, { serviceTier: 'batch', thrifty: true }, { hasCache: true });
  const same = passes.filter(({ winner }, row) => list.winners[row] === winner && cheap.winners[row] === winner).length;
  const ratio = cheap.dollars / list.dollars;
  const dollars = (amount) => `$${amount.toFixed(4)}`;
  report(
    'the bill with batch, caching and thrifty',
    `${ratio.toFixed(3)}× (${dollars(cheap.dollars)} for ${cheap.calls} calls in ${cheap.batches} batches, against ${dollars(list.dollars)} for ${list.calls})`,
    'at most 0.48×',
    ratio <= 0.48,
  );
  console.log(
    `       without the ${cheap.cached} cached tokens: ${((cheap.dollars + cheap.saved) / list.dollars).toFixed(3)}×`,
  );
  report('winners as recorded, both ways', `${same} of ${passes.length}`, 'all', same === passes.length);
  const isExact = [list, cheap].every((run) => Math.abs(run.counted - run.dollars) < 1e-6);
  report(
    "our count against the endpoint's",
    `${dollars(cheap.counted)} and ${dollars(list.counted)}`,
    'equal',
    isExact,
  );
} else {
  console.log(`skipped bill: ${path} is absent. Give the path of the recorded passes.`);
}
