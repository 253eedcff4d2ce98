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
  npm run demo                          edit a small docs folder, and review the changes in a browser
  npm start -- --strategy autoreason    run the tournament on the same notice
  npm start -- --model gpt-4o-mini      use a hosted model, with OPENAI_API_KEY set
  npm start -- --task "Your own task."  give a task of your own, which needs a larger model to come out well
The README shows how to point it at your own folder or spreadsheet.`);
}
