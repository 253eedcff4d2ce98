import { BUILT_IN_VERIFIERS } from '../verifiers/command.js';
import { interpreterOf, type Language } from './language.js';

// The tests are a module of their own, so either side may use `import` or `require`, and both may declare one name.
// They see the program's top level as globals.
const HARNESS = String.raw`
const { readFileSync, writeFileSync, writeSync } = require('node:fs');
const assert = require('node:assert');
const { format, inspect } = require('node:util');
const { program, tests, mark } = JSON.parse(readFileSync(0, 'utf8'));
const exit = process.exit.bind(process);
const write = process.stderr.write.bind(process.stderr);
let hasFailed = false;
let hasEnded = false;
Error.stackTraceLimit = 50;

const fail = (error) => {
  hasFailed = true;
  const told = error instanceof Error ? String(error.stack) : 'Thrown: ' + inspect(error);
  const line = tests.split('\n')[/tests\.js:(\d+)/.exec(told)?.[1] - 1];
  write(told.replace(/\n +at .*(node:|harness\.js).*/g, '') + (line ? '\nIn the test: ' + line.trim() : '') + '\n', () => exit(1));
};
const callers = () => new Error().stack.split('\n').slice(3).join('\n');

process.on('uncaughtExceptionMonitor', () => { hasFailed = true; });
process.on('unhandledRejection', fail);
// An exit skips this event, so it comes only once what the tests left to timers and promises has run.
process.on('beforeExit', () => hasEnded && !hasFailed && writeSync(2, mark));
process.exit = (...status) => {
  const stack = callers();
  // node:test runs its tests and gives its verdict later, so an exit cuts it short.
  const isOwnEnd = stack.includes('tests.js:') && !stack.includes('solution.js:') && !tests.includes('node:test');
  if (isOwnEnd && !hasFailed && !(status[0] ?? process.exitCode)) writeSync(2, mark);
  exit(...status);
};
// It only logs, yet HumanEval's JavaScript tests are written with it.
const logAssertion = console.assert;
const strictAssertion = (isTrue, ...words) => {
  if (isTrue || !callers().split('\n')[0].includes('tests.js:')) return logAssertion(isTrue, ...words);
  hasFailed = true;
  assert.fail(format(...words) || 'console.assert failed');
};

(async () => {
  writeFileSync('solution.js', program + "\n;globalThis[Symbol.for('program scope')] = ($code) => eval($code);");
  await import('./solution.js');
  const inProgram = globalThis[Symbol.for('program scope')];
  if (!inProgram) return;
  // What the tests judge with is never taken from the program.
  Object.assign(globalThis, { assert, require });
  console.assert = strictAssertion;
  for (const name of new Set(tests.match(/[\p{ID_Start}_$][\p{ID_Continue}$]*/gu))) {
    try {
      if (['assert', 'console', 'require', 'module', 'exports'].includes(name) || inProgram(name) === undefined) continue;
      if (inProgram(name) === globalThis[name]) continue;
      const [get, set] = inProgram('[() => ' + name + ', ($value) => { ' + name + ' = $value; }]');
      Object.defineProperty(globalThis, name, { get, set, configurable: true });
    } catch {
      // It is a keyword, or no name of the program's.
    }
  }
  writeFileSync('tests.js', tests);
  await import('./tests.js');
  hasEnded = true;
})().catch(fail);
`;

export const javascript: Language = {
  command: interpreterOf(BUILT_IN_VERIFIERS.javascript),
  extension: 'js',
  harness: HARNESS,
  reportingExit: (program, file, mark) => `{
  const file = ${JSON.stringify(file)};
  const isModule = !process.argv[1]?.endsWith(file);
  const exit = process.reallyExit;
  process.reallyExit = (status) => {
    // The first frame is this function's, which stands in the same file.
    const callers = new Error().stack.split('\\n').slice(2);
    if (isModule && callers.some((line) => line.includes(file + ':'))) process._rawDebug('\\n${mark}');
    exit(status);
  };
}
${program.replace(/^#!.*/, '')}
`,
};
