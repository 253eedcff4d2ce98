// From `resume` to its first call, after SIGKILL amid the judges.
import { startScriptedModel } from 'autoreason/testing';
import { inScratch, report, TASK } from './rig.mjs';

for (const killsServer of [false, true]) {
  let onCall;
  const model = await startScriptedModel({ script: (call) => onCall(call) });
  await inScratch(model.baseUrl, async ({ client, command }) => {
    const run = command('run', '--task', TASK, '--id', 'killed');
    onCall = ({ index }) =>
      (index === 12 &&
        new Promise(() => {
          setTimeout(() => {
            if (killsServer) process.kill(client.server.status().pid, 'SIGKILL');
            run.child.kill('SIGKILL');
          }, 200);
        })) ||
      undefined;
    await run.done;
    const startedAt = performance.now();
    let seconds;
    onCall = () => {
      seconds ??= (performance.now() - startedAt) / 1000;
    };
    const status = await command('resume', 'killed').done;
    const figure = `${seconds.toFixed(1)} s, ${model.calls.length} requests for 25 calls`;
    report(
      `first call after killing the worker${killsServer ? ' and the server' : ''}`,
      figure,
      'within 5 s',
      status === 0 && seconds <= 5,
    );
  });
  await model.close();
}
