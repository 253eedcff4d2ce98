import { onTestFinished } from 'vitest';
import { PRICE, startSeller } from '../providers/seller.js';
import { startBatchProvider } from '../support/batch-provider.mjs';

export const APIS = ['chat', 'anthropic'];
export const MODEL = 'shop:model';
export const IN_BATCHES = { model: MODEL, serviceTier: 'batch' };

/** A Batch API in front of a provider that keeps its own bill, and a config that points at it. */
export async function openShop(api, { script, ...settings } = {}) {
  const seller = await startSeller();
  const provider = await startBatchProvider(seller.baseUrl);
  onTestFinished(() => {
    provider.close();
    seller.close();
  });
  const account = seller.open({ script, taskBytes: 0 });
  const shop = { baseUrl: provider.baseUrl, api, batchWait: '400ms', batchPoll: '100ms', ...settings };
  return {
    provider,
    account,
    config: { providers: { shop }, prices: { [MODEL]: PRICE } },
    // A batch's id comes from its input, so each test's rows must differ.
    rows: (count) =>
      Array.from({ length: count }, (_, index) => ({
        task: `${account.task} Item ${index + 1} of ${provider.baseUrl}.`,
      })),
  };
}

export async function rowsOf(batch) {
  const rows = [];
  for await (const row of batch.rows()) rows.push(row);
  return rows;
}
