// `npm start`: refines the bundled example, with the small local model unless another is named.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const flags = process.argv.slice(2);
const { loadConfig } = await import('../dist/config/config.js');
const isConfigured = () => {
  try {
    return loadConfig(undefined).settings.model !== undefined;
  } catch {
    // The command reports what is wrong with the config.
    return true;
  }
};
const namesModel = flags.some((flag) => /^--(config|(\w+-)?model)(=|$)/.test(flag)) || isConfigured();
const namesTask = flags.some((flag) => /^--task(=|$)/.test(flag)) || existsSync(flags[0] ?? '');
const example = fileURLToPath(new URL('../examples/notice.md', import.meta.url));

process.argv.splice(
  2,
  flags.length,
  'run',
  ...(namesTask ? [] : [example]),
  ...flags,
  ...(namesModel ? [] : ['--model', 'local']),
);
await import('../dist/cli/main.js');

if (!namesTask && !process.exitCode) {
  console.error(`
What to try next:
  npm run demo
      A simulated model edits a small docs folder, and you review the changes in a browser.
  npm start -- --strategy autoreason --max-passes 1
      One pass of the tournament. The small model may fail the checks, and the command then says so.
  npm start -- --task "Write a 100-word pitch for a bakery." --model gpt-4o-mini --max-cost 0.10
      A real tournament on a hosted model. Set OPENAI_API_KEY first.
The README shows how to point it at your own folder or spreadsheet.`);
}
