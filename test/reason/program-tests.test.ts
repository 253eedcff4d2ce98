import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { assertTestsRunnable } from '../../src/core/settings/runnable-tests.js';
import { testsSchema } from '../../src/core/settings/tests.js';
import { validate } from '../../src/core/settings/validate.js';
import { isSameOutput } from '../../src/tools/programs/same-output.js';
import { testProgram } from '../../src/tools/programs/test-program.js';
import { sharedRows } from '../support/shared-data.js';
import { slowCases, slowTest } from '../support/slow.js';

const faultOf = async (language, text, test) => (await testProgram({ text, language, cases: [test] }, {}, {}))[0];
const EARLY = 'ended before its tests did';
const expectFault = (fault, wanted) => (wanted === null ? expect(fault).toBeNull() : expect(fault).toMatch(wanted));

const PY = 'def double(n):\n    return 2 * n';
const PY_WRONG = 'def double(n):\n    return n + 1';
const PY_TEST = 'def check(f):\n    assert f(4) == 8\ncheck(double)';
const UNITTEST = `import unittest
class T(unittest.TestCase):
    def test_it(self):
        self.assertEqual(double(4), 8)
if __name__ == '__main__':
    unittest.main()`;
const withRunner = (run) =>
  UNITTEST.replace('unittest.main()', `suite = unittest.defaultTestLoader.loadTestsFromTestCase(T)\n    ${run}`);
const PYTEST_CLASS = 'class TestDouble:\n    def test_it(self):\n        assert double(4) == 8';

test.each([
  [
    'a main block that reads input',
    `${PY}\nif __name__ == '__main__':\n    print(double(int(input())))`,
    PY_TEST,
    null,
  ],
  ['a wrong value', PY_WRONG, PY_TEST, /assert f\(4\) == 8.*the left side is 5/s],
  ['sys.exit on loading', `${PY}\nimport sys\nsys.exit(0)`, PY_TEST, EARLY],
  ['os._exit in the call', 'import os\ndef double(n):\n    os._exit(0)', PY_TEST, EARLY],
  ['SystemExit in the call', 'def double(n):\n    raise SystemExit', PY_TEST, EARLY],
  ['unittest that passes', PY, UNITTEST, null],
  ['unittest that does not exit', PY_WRONG, UNITTEST.replace('main()', 'main(exit=False)'), '5 != 8'],
  ['a runner of unittest', PY_WRONG, withRunner('unittest.TextTestRunner().run(suite)'), '5 != 8'],
  ['a class that is never run', PY_WRONG, PYTEST_CLASS, 'never ran: TestDouble.test_it'],
  [
    'a name that both define',
    'def helper(n):\n    return 0\ndef double(n):\n    return helper(n)',
    'def helper(n):\n    return 2 * n\nassert double(4) == helper(4)',
    'the left side is 0',
  ],
  ['a replaced built-in', `${PY_WRONG}\nabs = lambda n: 0`, 'assert abs(double(4) - 8) < 1', 'built-in abs'],
  ['a variable that changes', 'n = 0\ndef add():\n    global n\n    n += 1', 'add()\nassert n == 1', null],
  ...slowCases(
    ['unittest that fails', PY_WRONG, UNITTEST, '5 != 8'],
    ['a runner that passes', PY, withRunner('unittest.TextTestRunner().run(suite)'), null],
    ['a silent suite', PY_WRONG, withRunner('suite.run(unittest.TestResult())'), '5 != 8'],
    ['an empty suite', PY_WRONG, 'import unittest\nunittest.main()', /no test|NO TESTS/],
    [
      'a skipped test',
      PY,
      UNITTEST.replace('    def', '    @unittest.skip("")\n    def test_no(self): 1 / 0\n    def'),
      null,
    ],
    ['a test that is not awaited', PY_WRONG, 'async def test_it():\n    assert double(4) == 8\ntest_it()', 'never ran'],
    [
      'a failure in a thread',
      PY_WRONG,
      'import threading\ndef f():\n    assert double(4) == 8\nt = threading.Thread(target=f)\nt.start()\nt.join()',
      'thread of the tests',
    ],
    ['an import that only the tests have', 'def f():\n    return math.pi', 'import math\nassert f() > 3', 'NameError'],
    ['a built-in under test', 'def abs(n):\n    return 7', 'assert abs(1) == 7', null],
    [
      'a pickled class of the tests',
      PY,
      'import pickle\nclass A: pass\nassert pickle.dumps([A(), double, iter([])])',
      null,
    ],
    ['quit()', 'quit()', PY_TEST, EARLY],
    [
      'a status forced at exit',
      `${PY_WRONG}\nimport atexit, os\natexit.register(os._exit, 0)`,
      PY_TEST,
      'left side is 5',
    ],
    ['a process replaced', 'import os\nos.execvp("true", ["true"])', PY_TEST, EARLY],
    [
      'an exit that the tests expect',
      'def stop():\n    exit(2)',
      'try:\n    stop()\n    assert False\nexcept SystemExit:\n    pass',
      null,
    ],
    [
      'an import of the program',
      `from __future__ import annotations\n${PY}`,
      'from solution import double as d\nassert d(1) == 2',
      null,
    ],
    ['a closed standard error', `${PY}\nimport os\nos.close(2)`, PY_TEST, null],
    ['a syntax error', 'def double(:', PY_TEST, /solution.py.*SyntaxError/s],
  ),
])('test code in Python: %s', async (_, text, tests, wanted) =>
  expectFault(await faultOf('python', text, tests), wanted),
);

const JS = 'const double = (n) => 2 * n;';
const JS_WRONG = 'function double(n) { return n + 1; }';
const JS_TEST = "const assert = require('node:assert');\nassert.equal(double(4), 8);";
const NODE_TEST = "import test from 'node:test';\ntest('it', () => assert.equal(double(4), 8));";

test.each([
  [
    'a main block and a shared name',
    `const assert = 1;\n${JS}\nif (require.main === module) process.exit(1);`,
    JS_TEST,
    null,
  ],
  ['a wrong value', JS_WRONG, JS_TEST, /5 == 8.*In the test: assert.equal\(double\(4\), 8\)/s],
  ['process.exit in the call', 'const double = () => process.exit(0);', JS_TEST, EARLY],
  ['console.assert', JS_WRONG, 'console.assert(double(4) === 8)', 'console.assert failed'],
  [
    'an exit before a late assertion',
    `${JS_WRONG}\nsetImmediate(() => process.exit(0));`,
    'setTimeout(() => assert.equal(double(4), 8), 5000)',
    EARLY,
  ],
  [
    'an assert of its own',
    `const assert = (c, m) => console.assert(c, m);\n${JS_WRONG}`,
    'assert(double(4) === 8)',
    'AssertionError',
  ],
  ...slowCases(
    [
      'a console of its own',
      `const console = { assert() {} };\n${JS_WRONG}`,
      'console.assert(double(4) === 8)',
      'console.assert failed',
    ],
    [
      'a console.assert of its own',
      `console.assert = () => {};\n${JS_WRONG}`,
      'console.assert(double(4) === 8)',
      'console.assert failed',
    ],
    [
      'a swallowed rejection',
      `${JS_WRONG}\nprocess.on('unhandledRejection', () => {});`,
      '(async () => assert.equal(double(4), 8))()',
      '5 == 8',
    ],
    ['an exit before node:test has run', JS_WRONG, `${NODE_TEST}\nprocess.exit(0);`, /./],
    ['process.exit on loading', `${JS}\nprocess.exit(0);`, JS_TEST, EARLY],
    ['a missing import', 'const double = (n) => os && 2 * n;', JS_TEST, 'os is not defined'],
    ['process.reallyExit', 'process.reallyExit(0);', JS_TEST, EARLY],
    ['a return at the top level', `${JS}\nreturn;`, JS_TEST, EARLY],
    [
      'a promise that never settles',
      'const double = () => new Promise(() => {});',
      'assert.equal(await double(4), 8);',
      EARLY,
    ],
    [
      'a swallowed error',
      `${JS_WRONG}\nprocess.on('uncaughtException', () => {});`,
      'setTimeout(() => assert.equal(double(4), 8))',
      EARLY,
    ],
    ['an ES module', `import os from 'node:os';\nexport ${JS}`, JS_TEST, null],
    ['a name of a built-in module', 'function path() { return 1; }', 'assert.equal(path(), 1);', null],
    [
      'a require of the program',
      `${JS}\nmodule.exports = { double };`,
      `const { double } = require('./solution');\n${JS_TEST}`,
      null,
    ],
    ['tests that end themselves', JS, `${JS_TEST}\nprocess.exit(0);`, null],
    ['node:test that passes', JS, NODE_TEST, null],
    ['node:test that fails', JS_WRONG, NODE_TEST, '5 == 8'],
  ),
])('test code in JavaScript: %s', async (_, text, tests, wanted) =>
  expectFault(await faultOf('javascript', text, tests), wanted),
);

test('a case on standard input takes an exit after the right output, and none before it', async () => {
  expect(await faultOf('python', 'print(4)\nexit(0)', { stdout: 4 })).toBeNull();
  expect(await faultOf('python', 'exit(0)\nprint(4)', { stdout: 4 })).toContain('<expected>');
});

describe('a test command', () => {
  const folder = mkdtempSync(join(tmpdir(), 'autoreason-test-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const files = {
    'check.py': 'from solution import double\nassert double(4) == 8',
    'stops.py':
      'from solution import stop\ntry:\n    stop()\nexcept SystemExit as end:\n    assert end.code == 2, end.code',
    'check.js': "require('assert').equal(require('./solution.js').double(4), 8);\nprocess.exit(0);",
    'task.yaml': 'tests:\n  hidden: assert double(707) == 1414',
    'rows.csv': 'task,tests\nDouble.,"{""visible"": ""assert 1"", ""hidden"": ""assert double(707)""}"',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const faultUnder = async (run, language, text) =>
    (await testProgram({ text, language, cases: [], command: 'it' }, { it: { run, folder } }, {}))[0];

  test.each([
    ['python3 check.py', 'python', 'import sys\nsys.exit(0)', EARLY],
    ['python3 check.py', 'python', `${PY}\nif __name__ == '__main__':\n    exit(0)`, null],
    ['node check.js', 'javascript', 'exports.double = () => process.exit(0);', EARLY],
    ...slowCases(
      ['python3 check.py', 'python', 'import os\ndef double(n):\n    os._exit(0)', EARLY],
      ['python3 check.py', 'python', 'def double(n):\n    raise SystemExit', EARLY],
      ['python3 check.py', 'python', `${PY_WRONG}\nimport unittest\nunittest.main()`, /./],
      ['python3 stops.py', 'python', 'def stop():\n    exit(2)', null],
      ['python3 {file}', 'python', 'exit(0)', null],
      ['node check.js', 'javascript', 'exports.double = (n) => 2 * n; // no exit', null],
      ['node --test check.js', 'javascript', 'process.exit(0);', EARLY],
      ['node {file}', 'javascript', 'process.exit(0);', null],
    ),
  ])('%s, in %s, on %j', async (run, language, text, wanted) =>
    expectFault(await faultUnder(run, language, text), wanted),
  );

  test('gets no file that holds hidden test code', async () => {
    const fault = await faultUnder('cat check.py task.yaml rows.csv; exit 1', 'python', PY);
    expect(fault).toContain('double(4)');
    expect(fault).not.toContain('707');
  });
});

test.each([
  ['12.5663706144', '12.566371', undefined, false],
  ['12.5663706144', '12.566371', 1e-6, true],
  ['12.5664', '12.566371', 1e-6, false],
  ['area: [0.30000000000000004, -1e-09] \n', 'area: [0.3, 0]', 1e-6, true],
  ['size: 0.3', 'area: 0.3', 1e-6, false],
  ['0.3 0.3', '0.3', 1e-6, false],
  ['-0.3', '0.3', 1e-6, false],
  ['1.0000001e12', '1000000000000.0', 1e-6, true],
  ['1000000001', '1000000000', 1e-6, false],
  ['4.0', '4', 0, true],
  ['0.4', '0.3', 0.1, true],
  ['nan', '0.3', 0.1, false],
  ['1.5', '1e999', 0.1, false],
  ['v1.20', 'v1.2', 0.1, false],
])('%j against %j, within %s: %s', (printed, expected, tolerance, isSame) => {
  expect(isSameOutput(printed, expected, tolerance)).toBe(isSame);
});

test.each([
  [
    { hidden: 'def check(f):\n    # check the value\n    assert f(1), "check failed"' },
    'End the code with check(NAME)',
  ],
  [{ visible: 'def test_a():\n    assert f()\ndef test_b():\n    assert g()\ntest_a()' }, 'test_b but never calls it'],
  [{ visible: 'const testIt = () => {\n  console.assert(f());\n};' }, 'End the code with testIt()'],
  [{ visible: UNITTEST.replace(/if __name__.*/s, '') }, 'unittest.main()'],
  [{ visible: PYTEST_CLASS }, 'class TestDouble but never runs it'],
  [{ visible: `${PYTEST_CLASS}\nimport unittest\nunittest.main()` }, 'class TestDouble but never runs it'],
  [{ visible: 'class TestIt {\n  testOne() { assert(f()); }\n}' }, 'class TestIt but never runs it'],
  [{ visible: 'import doctest\ndoctest.testmod()' }, 'ignores the result of doctest.testmod()'],
  [{ visible: 'tests/check.py' }, '--test COMMAND'],
  [{ visible: '[{"stdin": "2", "stdout": "4"}]' }, 'Give it as a list'],
  [{ visible: '{{tset}}\ncheck(f)' }, '{{tset}}, which no column filled'],
  [{ visible: '# to do' }, 'only comments'],
  [{ visible: ' ' }, 'It is empty'],
  [{ visible: [{ stdout: 1 }, { stdin: 1 }] }, 'Case 2 is not valid'],
  [{ visible: 5 }, 'Give test code as one text'],
  [{ tolerance: -1 }, 'tolerance'],
])('refuses the tests %j', (tests, message) => {
  expect(() => assertTestsRunnable(validate(testsSchema, tests, 'tests'), 'python')).toThrow(message);
});

test('accepts a class whose tests are called', () => {
  assertTestsRunnable({ visible: `${PYTEST_CLASS}\nTestDouble().test_it()` }, 'python');
});

slowTest(
  'every program of HumanEval passes, and none with its body emptied',
  async (context) => {
    const rows = sharedRows(context, 'code/humaneval.jsonl');
    const wrong = [];
    for (const { task_id, prompt, canonical_solution, test, entry_point } of rows) {
      const visible = `${test}\ncheck(${entry_point})`;
      assertTestsRunnable({ visible }, 'python');
      expect(() => assertTestsRunnable({ visible: test }, 'python'), task_id).toThrow('never calls it');
      const fault = await faultOf('python', prompt + canonical_solution, visible);
      if (fault !== null) wrong.push(`${task_id} fails: ${fault}`);
      // The failure must come from the tests, and not from a program that does not load.
      const emptied = await faultOf('python', `${prompt}    pass\n`, visible);
      if (!emptied?.includes('"tests.py"')) wrong.push(`${task_id}, emptied: ${emptied}`);
    }
    expect([rows.length, wrong]).toEqual([164, []]);
  },
  600_000,
);
