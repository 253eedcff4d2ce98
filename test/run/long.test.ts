import { expect } from 'vitest';
import { TASK, useLab } from '../support/lab.js';
import { slowTest } from '../support/slow.js';

const lab = useLab();

slowTest(
  '50 passes of 32 KB with 7 judges complete, across continue-as-new, and the record is whole',
  async () => {
    const model = await lab.model({ peak: 99, documentBytes: 32_000, record: false });
    const client = lab.client(model.env);
    const run = await client.start({ task: TASK, judges: 7, maxPasses: 50 });
    const result = await run.result();
    expect(result).toMatchObject({ status: 'completed', stopReason: 'max-passes', usage: { calls: 501 } });
    expect(result.text).toMatch(/^Simulated draft 50\./);

    const { passes, calls } = await run.record();
    expect(passes.map(({ pass }) => pass)).toEqual(Array.from({ length: 51 }, (_, pass) => pass));
    expect(calls).toHaveLength(501);
    const { historySize, runId, raw } = await (await client.session.cluster()).client.workflow
      .getHandle(run.id)
      .describe();
    expect(historySize).toBeLessThan(10_000_000);
    expect(raw.workflowExecutionInfo.firstRunId).not.toBe(runId);
  },
  240_000,
);
