import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { packageFile } from '../../src/files/package-files.js';
import { fenced, inTurn } from '../reason/support.js';
import { TASK, useLab } from '../support/lab.js';
import { slowCases, slowTest } from '../support/slow.js';

const lab = useLab();
mkdirSync(join(lab.folder, 'node_modules'));
symlinkSync(packageFile(''), join(lab.folder, 'node_modules/autoreason'));
const configWith = (name, settings) => ['--config', lab.write(`${name}.yaml`, JSON.stringify(settings))];
const rowsOf = ({ stdout }) => stdout.trim().split('\n').map(JSON.parse);

describe('the code strategy, built outside the package from its public imports', () => {
  const config = configWith('outside', { plugins: ['outside/built/code.mjs'] });
  const tests = { visible: [{ stdin: '2', stdout: '4' }], hidden: [{ stdin: '5', stdout: '10' }] };
  const [WRONG, RIGHT] = ['print(0)', 'print(int(input()) * 2)'];
  const script = ({ role, prompt }) =>
    role === 'programmer' ? fenced('python', prompt.includes('<analysis>') ? RIGHT : WRONG) : 'It ignores its input.';

  beforeAll(async () => {
    const source = readFileSync(packageFile('src/strategies/code/code.ts'), 'utf8')
      .replace("from '../authoring.js'", "from 'autoreason/strategies'")
      .replace("name: 'code'", "name: 'my-code'");
    expect(source.match(/from '.*'/g)).toEqual(["from 'autoreason/strategies'"]);
    lab.write('outside/code.mts', `${source}\nexport default code;\n`);
    const compilerOptions = { strict: true, module: 'NodeNext', target: 'ES2023', outDir: 'built', types: [] };
    lab.write('outside/tsconfig.json', JSON.stringify({ compilerOptions: { ...compilerOptions, skipLibCheck: true } }));
    await execa({ preferLocal: true })`tsc --project ${join(lab.folder, 'outside')}`;
  });

  slowTest('run makes the calls of the built-in one, with --test too', async () => {
    const task = lab.write('double.yaml', JSON.stringify({ task: 'Print the double of a number.', tests }));
    lab.write('check.sh', 'test "$(echo 3 | python3 solution.py)" = 6');
    const [mine, builtIn] = [await lab.model(script), await lab.model(script)];
    const args = ['run', task, '--test', 'sh check.sh', '--json', '--strategy'];
    const done = await lab.cli([...args, 'my-code', ...config], mine.env);
    expect(done.status, done.stderr).toBe(0);
    const { id, strategy, ...expected } = (await lab.cli([...args, 'code'], builtIn.env)).json();
    expect(done.json()).toMatchObject({ ...expected, strategy: 'my-code', text: RIGHT, stopReason: 'verified' });
    expect(mine.calls.map(({ prompt }) => prompt)).toEqual(builtIn.calls.map(({ prompt }) => prompt));
  });

  slowTest('batch and compare take it, with the tests of each row', async () => {
    const model = await lab.model(script);
    const input = lab.write('programs.jsonl', JSON.stringify({ task: 'Print the double of a number.', tests }));
    const batch = await lab.cli(['batch', input, '--strategy', 'my-code', ...config], model.env);
    expect(rowsOf(batch), batch.stderr).toMatchObject([{ text: RIGHT, output: { hidden: { passed: 1 } } }]);
    const compared = await lab.cli(
      ['compare', input, '--strategies', 'single,my-code', '--json', ...config],
      model.env,
    );
    expect(compared.json().standings, compared.stderr).toMatchObject([
      { strategy: 'my-code', passRate: { mean: 1 } },
      { strategy: 'single', passRate: { mean: 0 } },
    ]);
  });

  test('what it needs is checked before anything is spent', async () => {
    const model = await lab.model(script);
    const args = ['run', '--task', TASK, '--strategy', 'my-code', ...config];
    const untested = await lab.cli(args, model.env);
    const unboxed = await lab.cli([...args, '--test', 'true'], { ...model.env, AUTOREASON_BWRAP_BIN: '/bin/false' });
    expect(untested).toMatchObject({ status: 2, stderr: expect.stringContaining('no test to run') });
    expect(unboxed).toMatchObject({ status: 2, stderr: expect.stringContaining('--unsafe-no-sandbox') });
    expect(model.calls).toEqual([]);
  });
});

describe("the manual's plug-in, which has a setting and a tool of its own", () => {
  const source = /```js\n(.*?)```/s.exec(readFileSync(packageFile('docs/plugins.md'), 'utf8'))[1];
  const plugins = [lab.write('shorten.mjs', source)];
  const config = configWith('shorten', { plugins });
  const draft = lab.write('long.md', 'One two three four five six seven eight nine ten.');
  const run = ['run', '--task', 'Edit this.', '--draft', draft, '--strategy', 'shorten'];

  slowTest('its setting is a flag, and a key of the config and of a task file', async () => {
    const model = await lab.model(inTurn(['One two three.']));
    const task = lab.write('task.md', '---\nstrategy: shorten\ndraft: long.md\ntarget-words: 4\n---\nEdit this.');
    const commands = [
      [...run, '--target-words', '3', ...config],
      ['run', task, ...config],
      [...run, ...configWith('five', { plugins, targetWords: 5 })],
    ];
    for (const args of commands) {
      expect(await lab.cli(args, model.env)).toMatchObject({ status: 0, stdout: 'One two three.\n' });
    }
    expect(model.calls.map(({ prompt }) => /at most (\d+) words/.exec(prompt)[1])).toEqual(['3', '4', '5']);
    const { stdout } = await lab.cli(['run', '--help', ...config]);
    expect(stdout.replace(/\s+/g, ' ')).toMatch(/reason, shorten or auto.*--target-words <n> .* Default: 100\./);
  });

  slowTest('a killed run goes on with the plug-in, from another folder and with no --config', async () => {
    const model = await lab.model(({ index }) => (index === 0 ? new Promise(() => {}) : 'One.'));
    const first = lab.start([...run, '--target-words', '3', '--id', 'killed', ...config], model.env);
    await expect.poll(() => model.calls.length, { timeout: 90_000 }).toBe(1);
    first.child.kill('SIGKILL');
    await first.done;
    expect(await lab.cli(['resume', 'killed', '--max-concurrent', '1'], model.env)).toMatchObject({ stdout: 'One.\n' });
  });

  slowTest('a forecast runs its tool, and calls no model', async () => {
    const args = [...run, '--target-words', '3', '--model', 'any', '--dry-run', '--json', ...config];
    expect((await lab.cli(args)).json().most.calls).toBe(4);
  });

  test.each([
    [['--target-words', '0', ...config], /--target-words: Too small/],
    [configWith('typo', { plugins, targetWord: 5 }), /unknown key "targetWord"/],
    [
      configWith('taken', { plugins: [lab.write('taken.mjs', source.replace('targetWords: {', 'samples: {'))] }),
      /"samples", which is taken/,
    ],
    [
      configWith('default', { plugins: [lab.write('default.mjs', source.replace('default: 100', 'default: 0'))] }),
      /The default of targetWords/,
    ],
    ...slowCases([
      [
        '--dry-run',
        ...configWith('form', { plugins: [lab.write('form.mjs', source.replace("'document'", "'list'"))] }),
      ],
      /the form "list"/,
    ]),
    [[], /no strategy "shorten"/],
    [configWith('absent', { plugins: ['absent.mjs'] }), /absent.mjs cannot be loaded/],
    [configWith('bare', { plugins: [lab.write('bare.mjs', 'export const a = 1;')] }), /no default export/],
    [
      configWith('half', { plugins: [lab.write('half.mjs', 'export default { name: "a" };')] }),
      /roles: expected a function/,
    ],
    ...slowCases([
      configWith('node', { plugins: [lab.write('node.mjs', `import 'node:fs';\n${source}`)] }),
      /cannot be bundled/,
    ]),
  ])('%j is refused, and starts nothing', async (args, message) => {
    const model = await lab.model();
    const done = await lab.cli([...run, '--id', 'refused', ...args], model.env);
    expect(done).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
    expect((await lab.cli(['show', 'refused'])).status).toBe(2);
  });
});

describe('a plug-in that is being written', () => {
  const write = (tools, body) =>
    lab.write(
      'draft.mjs',
      `import { defineTool, z } from 'autoreason/strategies';
      const parse = defineTool('parse', (text) => JSON.parse(text));
      const start = async ({ spec, useTool }) => ({ state: null, best: { text: ${body}, failures: [] } });
      const settings = { noJargon: { schema: z.boolean(), description: 'Plain words.' } };
      export default { name: 'draft', settings, tools: ${tools}, maxPasses: 0, roles: () => [], start, pass: start };`,
    );
  const config = configWith('draft', { plugins: ['draft.mjs'] });
  const run = (task, ...more) => lab.cli(['run', '--task', task, '--strategy', 'draft', ...config, ...more]);

  slowTest('is bundled again once it changes, and its faults are shown', async () => {
    write('[]', 'await useTool(parse, [spec.task])');
    expect(await run('"Text."')).toMatchObject({ status: 1, stderr: expect.stringContaining('does not list it') });
    write('[parse]', '(await useTool(parse, [spec.task])) + spec.noJargon');
    expect(await run('"Plain: "', '--no-jargon')).toMatchObject({ status: 0, stdout: 'Plain: true\n' });
    expect(await run('No JSON.')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/tool parse keeps failing/),
    });
  });

  test('does not keep --help from being shown while it is broken', async () => {
    write('[', '');
    expect(await run('', '--help')).toMatchObject({ status: 0, stdout: expect.stringContaining('--max-passes') });
  });
});

slowTest("the context's released methods still reach verifiers and tests", async () => {
  const plugin = lab.write(
    'released.mjs',
    `export default {
      name: 'released', maxPasses: 0, roles: () => [], verifier: () => 'javascript', pass: async () => {},
      async start({ describeVerifier, verify, test }) {
        const cases = [{ stdout: '1' }, { stdout: '2' }];
        const output = [
          (await describeVerifier('javascript')).language,
          await verify('javascript', 'console.log(42)'),
          (await test({ text: 'console.log(1)', language: 'javascript', cases }, 'one')).map(Boolean),
        ];
        return { state: null, best: { text: 'Done.', failures: [] }, output };
      },
    };`,
  );
  const args = ['run', '--task', TASK, '--strategy', 'released', '--json', ...configWith('old', { plugins: [plugin] })];
  expect((await lab.cli(args)).json().output).toEqual([
    'javascript',
    { status: 'SUCCESS', evidence: '42' },
    [false, true],
  ]);
});
