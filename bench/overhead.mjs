// A pass at 2 s a call, against a plain async loop. A pass is timed at the model, from one critic's call to the next.
import { startScriptedModel } from 'autoreason/testing';
import { plainCaller } from './plain-call.mjs';
import { plainRun } from './plain-pass.mjs';
import { inScratch, median, report, TASK } from './rig.mjs';

const PASSES = 4;
const starts = [];
const model = await startScriptedModel({
  latencyMs: 2000,
  documentBytes: 12_000,
  peak: 99,
  script: ({ role }) => void (role === 'critic' && starts.push(performance.now())),
});
const passMs = () =>
  median(
    starts
      .splice(0)
      .map((at, index, all) => at - all[index - 1])
      .slice(1),
  );

await plainRun(TASK, PASSES, plainCaller(model.baseUrl));
const plain = passMs();
await inScratch(model.baseUrl, ({ command }) => command('run', '--task', TASK, '--max-passes', PASSES).done);
const ours = passMs();
await model.close();
report(
  'a pass at 2 s a call',
  `${(ours / plain).toFixed(3)}× (${Math.round(ours)} ms against ${Math.round(plain)} ms)`,
  'at most 1.05×',
  ours / plain <= 1.05,
);
