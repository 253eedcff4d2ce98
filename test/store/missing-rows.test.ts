import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { newRunHeader } from '../../src/core/job/record.js';
import { Manifest } from '../../src/store/manifest.js';
import { assertHasResults, missingRowWarnings } from '../../src/store/missing-rows.js';
import { RunStore } from '../../src/store/store.js';

const home = mkdtempSync(join(tmpdir(), 'autoreason-test-'));
afterAll(() => rmSync(home, { recursive: true }));
const store = new RunStore(home);

// The store has row 1, which made one call, and nothing of row 2.
test.each([
  ['never-begun', { succeeded: 1, calls: 1 }, [false, false]],
  ['deleted', { succeeded: 2, calls: 2 }, [true, true]],
  ['failed-and-deleted', { succeeded: 1, failed: 1, calls: 2 }, [true, true]],
  ['could-not-start', { succeeded: 1, failed: 1, calls: 1 }, [true, false]],
  ['queued-again', { succeeded: 1, calls: 1, after: 1 }, [false, false]],
  ['extended-and-deleted', { succeeded: 1, calls: 2, after: 1 }, [true, true]],
])('whether a batch warns of missing rows, and refuses to go on: %s', async (id, counts, [warns, refuses]) => {
  const { succeeded, failed = 0, calls, after } = counts;
  const row = newRunHeader({ strategy: 'single', task: 'Write.' }, { id: `${id}/1` });
  await store.saveHeader({ ...row, status: 'completed', sequence: 1, usage: { calls: 1 } });
  await new Manifest(store, id).addPages(1, [
    { key: 1, page: 0, after },
    { key: 2, page: 0 },
  ]);
  const batch = { id, status: 'completed', active: [], queue: {}, rows: { succeeded, failed }, usage: { calls } };
  expect(missingRowWarnings(store, batch).map(({ code }) => code)).toEqual(warns ? ['rows-missing'] : []);
  const guard = expect(() => assertHasResults(store, batch));
  (refuses ? guard : guard.not).toThrow('the results of 1 row');
});
