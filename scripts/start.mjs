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
