import { expect } from 'vitest';

/** Dollars for a million tokens. */
export const PRICES = { small: { input: 0.15, output: 0.6 }, large: { input: 2.5, output: 10 } };

/** An endpoint that keeps its own bill. `now` gives what else each line of it says, and `fault` may break a call. */
export async function billingModel(lab, { now = () => ({}), fault } = {}) {
  const bill = [];
  const model = await lab.model({
    peak: 1,
    async script(call, usual) {
      const broken = await fault?.(call);
      if (broken) return broken;
      const usage = { prompt_tokens: Math.ceil(call.prompt.length / 3), completion_tokens: usual.length };
      const price = PRICES[call.model];
      const cost = price ? (usage.prompt_tokens * price.input + usage.completion_tokens * price.output) / 1e6 : null;
      bill.push({ model: call.model, cost, ...now() });
      return { usage };
    },
  });
  return { ...model, bill };
}

export const costOf = (lines) => lines.reduce((sum, { cost }) => sum + cost, 0);

export const sumOf = (lines) => ({ calls: lines.length, cost: expect.closeTo(costOf(lines), 9) });

/** A report that has these lines of the bill and nothing unknown. `keysOf` gives a line's groups. */
export function expectBill(report, lines, keysOf) {
  const keys = [...new Set(lines.flatMap(keysOf))];
  const linesOf = (key) => lines.filter((line) => [keysOf(line)].flat().includes(key));
  expect(report.total).toEqual(sumOf(lines));
  expect(Object.fromEntries(report.groups.map(({ key, ...sum }) => [key, sum]))).toEqual(
    Object.fromEntries(keys.map((key) => [key, sumOf(linesOf(key))])),
  );
}
