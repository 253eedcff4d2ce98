// A run from a program. The model comes from AUTOREASON_MODEL, and its key from the environment.
import { Autoreason } from 'autoreason';

const client = new Autoreason({
  checks: { calm: (text) => (text.includes('!') ? 'Remove every exclamation mark.' : null) },
});
try {
  const run = await client.start({
    task: 'Write a notice of two sentences: the office is closed on Friday.',
    checks: { maxWords: 60, functions: ['calm'] },
    maxCalls: 40,
  });
  const result = await run.result();
  console.log(`${result.status} (${result.stopReason}) after ${result.usage.calls} calls:\n${result.text}`);
} finally {
  await client.close();
}
