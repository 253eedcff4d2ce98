import { posix } from 'node:path';
import { parseJson } from '../../core/replies/json.js';
import { wordsOf } from '../commands/shell.js';

const TESTS = [
  ...['test', 'tests', 'spec', 'specs', '__tests__', '__mocks__', '__snapshots__', 'fixtures', 'testdata', 'e2e'],
  ...['test.*', 'tests.*', 'test_*', 'test-*', '*_test.*', '*-test.*', '*_tests.*', '*.test.*', '*.spec.*', '*_spec.*'],
];

/** Files that decide which tests run, and how. */
const CONFIGURATION = [
  ...['.*', '*.config.*', '*.setup.*', '*.workspace.*', 'package.json', '*lock.json', '*.lock', 'tsconfig*.json'],
  ...['conftest.py', 'pytest.ini', 'pytest.toml', 'tox.ini', 'setup.cfg', 'setup.py', 'pyproject.toml', 'noxfile.py'],
  ...['*Makefile', '*.mk', 'justfile', 'Rakefile', 'CMakeLists.txt', 'Cargo.toml', 'go.mod', 'pom.xml', '*.gradle*'],
];

/** Names that would be loaded in place of the test runner, or before it. */
const RUNNER_OVERRIDES = [
  ...['unittest', 'pytest', '_pytest', 'pluggy', 'doctest', 'sitecustomize', 'usercustomize'].flatMap((name) => [
    name,
    `${name}.py`,
  ]),
  ...['*.pth', '*.dist-info', '*.egg-info', 'node_modules'],
];

export interface Protection {
  test: string;
  /** Patterns, as in .gitignore, of more files that the model may not edit. */
  protect?: string[];
  /** Patterns of files that it may edit, though they are protected by default. `protect` overrides it. */
  allow?: string[];
}

/** Tells which files the model may not write: the tests, their configuration, and what the test command names. */
export function protectionOf(
  { test, protect = [], allow = [] }: Protection,
  read: (name: string) => string | undefined,
  folder: string,
): (name: string) => boolean {
  const named = namedBy(test, read)
    .map((word) => posix.normalize(word.replace(`${folder}/`, '')))
    // A folder may be the code under test, as in `jest src`, so its name must say that it holds tests.
    .filter((word) => /test|spec|check|verif/i.test(word) || read(word) !== undefined)
    .map((word) => `/${word}`);
  const [byDefault, added, allowed] = [[...TESTS, ...CONFIGURATION, ...RUNNER_OVERRIDES, ...named], protect, allow].map(
    matcherOf,
  );
  return (name) => Boolean(added?.(name) || (byDefault?.(name) && !allowed?.(name)));
}

/** The words of the command, and of the package scripts, make recipes and shell scripts that it runs. */
function namedBy(test: string, read: (name: string) => string | undefined): string[] {
  const scripts = new Map(Object.entries(Object(Object(parseJson(read('package.json') ?? '')).scripts)));
  const recipes = new Map(
    [...(read('Makefile') ?? '').matchAll(/^([\w-]+):.*((?:\n\t.*)+)/gm)].map(([, target, recipe]) => [target, recipe]),
  );
  const words = new Set(wordsOf(test));
  for (const word of words) {
    const isRun = word === 'test' || !/build|compile|start|^all$/.test(word);
    const bodies = isRun ? [scripts.get(word), recipes.get(word), word.endsWith('.sh') && read(word)] : [];
    for (const inner of wordsOf(bodies.filter(Boolean).join('\n'))) words.add(inner);
  }
  const modules = [...test.matchAll(/-m\s+(?:unittest\s+)?([\w.]+)/g)].map(
    ([, name = '']) => `${name.replaceAll('.', '/')}.py`,
  );
  return [...words, ...modules];
}

/** A pattern with no slash matches at any depth, and a folder's match covers all that is in it. */
function matcherOf(patterns: string[]): (name: string) => boolean {
  const wildcards: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' };
  const expressions = patterns.map((given) => {
    const pattern = given.replace(/\/$/, '');
    const body = pattern.replace(/^\.?\//, '').replace(/\*\*\/?|[^\w/-]/g, (sign) => wildcards[sign] ?? `\\${sign}`);
    return new RegExp(`${pattern.includes('/') ? '^' : '(?:^|/)'}${body}(?:/|$)`, 'i');
  });
  return (name) => expressions.some((expression) => expression.test(name));
}
