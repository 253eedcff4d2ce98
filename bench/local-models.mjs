// The job of `npm start` on real local models: node bench/local-models.mjs RUNS MODEL...
import { readTaskFile } from '../dist/config/task-file.js';
import { here, inScratch, median } from './rig.mjs';

const [runs, ...models] = process.argv.slice(2);
const { request } = readTaskFile(here('../examples/notice.md'));

await inScratch('', async ({ client }) => {
  for (const model of models) {
    // The first call downloads the model, and is not timed.
    await client.run({ task: 'Say hello.', strategy: 'single', maxTokens: 20, reasks: 0, model });
    const results = [];
    for (let seed = 0; seed < Number(runs); seed++) {
      const startedAt = Date.now();
      const { succeeded, status, text } = await client.run({ ...request, model, seed, maxTime: '3m' });
      const seconds = Math.round((Date.now() - startedAt) / 1000);
      results.push({ succeeded, seconds });
      console.log(`  ${succeeded ? 'passed' : 'FAILED'} (${status}) in ${seconds} s: ${JSON.stringify(text)}`);
    }
    const passed = results.filter(({ succeeded }) => succeeded).length;
    const times = results.map(({ seconds }) => seconds);
    console.log(`${model}: ${passed} of ${runs} passed, in ${median(times)} s, and ${Math.max(...times)} s at worst`);
  }
});
