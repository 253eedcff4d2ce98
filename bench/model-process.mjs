// The scripted model, in a process of its own. To any message it answers with its tally since the last reset.
import { startScriptedModel } from 'autoreason/testing';

const options = JSON.parse(process.argv[2]);
let tally = { calls: 0 };

/** For a client that wants its reply as a tool's arguments. A review always asks for another revision. */
function toolCall({ index, body }) {
  const { name, parameters } = body.tools[0].function;
  const document = `Simulated draft ${index}.`.padEnd(options.documentBytes, ` Filler for draft ${index}.`);
  const reply = parameters.properties.should_refine
    ? { should_refine: true, improvements: `1. Simulated problem with draft ${index}.` }
    : { document };
  const call = { id: `call-${index}`, type: 'function', function: { name, arguments: JSON.stringify(reply) } };
  return { content: null, finishReason: 'tool_calls', message: { tool_calls: [call] } };
}

function script(call) {
  tally.calls++;
  tally.firstAt ??= performance.now();
  tally.firstDate ??= Date.now();
  tally.lastAt = performance.now() + options.latencyMs;
  return call.body.tools && toolCall(call);
}

const { baseUrl } = await startScriptedModel({ ...options, script, record: false });
process.send(baseUrl);
process.on('message', ({ reset }) => {
  process.send(tally);
  if (reset) tally = { calls: 0 };
});
process.on('disconnect', () => process.exit());
