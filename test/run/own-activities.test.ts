import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CallRecorder } from '../../src/activities/call-recorder.js';
import { createActivities } from '../../src/activities/index.js';
import { newRunHeader } from '../../src/core/job/record.js';
import { RunStore } from '../../src/store/store.js';
import { useLab } from '../support/lab.js';

const lab = useLab();
const store = new RunStore(lab.home);

test("on a team's own worker, which may exit at once, a run's end is stored at once", async () => {
  const started = newRunHeader(
    { strategy: 'single', task: 'Write.', maxPasses: 1 },
    { id: 'own', taskQueue: 'q', fingerprint: {} },
  );
  const header = { ...started, status: 'completed', stopReason: 'done', sequence: 1 };
  await createActivities({ home: lab.home, config: {}, env: {} }).saveCheckpoint({
    header,
    text: 'Done.',
    calls: [],
    events: [],
  });
  expect(store.header('own')).toEqual(header);
});

test("a log that cannot be written holds that run's calls, and no other's", () => {
  const request = { number: 1, pass: 0, step: 'draft', model: 'm', prompt: 'Write.', maxTokens: 1 };
  mkdirSync(join(store.folderOf('blocked'), 'log.jsonl'), { recursive: true });
  const recorder = new CallRecorder(store);
  recorder.answered('blocked', { request, result: {} });
  expect(() => recorder.sending('blocked', request)).toThrow(/EISDIR/);
  recorder.sending('free', request);
  expect([...store.sentCalls('free').keys()]).toEqual([1]);
});
