import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/files/package-files.js';
import { useLab } from '../support/lab.js';
import { readPacked, restoreHome } from './open-jobs/home.mjs';
import { openStage } from './open-jobs/stage.mjs';

const lab = useLab();
const fixture = (name) => packageFile(`test/fixtures/format-1/open-jobs/${name}`);

test('jobs that the first release left open end as it would have ended them, with the same further calls', async () => {
  restoreHome(readPacked(fixture('home.json.br')), lab.folder);
  const stage = await openStage(packageFile(''), lab.folder, lab.env);
  onTestFinished(stage.close);
  expect(await stage.finish()).toEqual(JSON.parse(readFileSync(fixture('outcomes.json'), 'utf8')));
}, 240_000);
