import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/commands/index.js';

// Users depend on every line of these snapshots. After adding to the interface: npx vitest run test/release/api --update

const fileAt = (path) => new URL(`../../${path}`, import.meta.url);
const manifest = JSON.parse(readFileSync(fileAt('package.json'), 'utf8'));

function declaredNames(declarations) {
  expect(declarations, 'An entry point names each of its exports').not.toMatch(/^export (type )?\*/m);
  const listed = [...declarations.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(
    ([, list]) => list.match(/\w+(?=\s*(,|$))/g) ?? [],
  );
  return [
    ...listed,
    ...(declarations.match(/(?<=^export (declare )?(class|const|function|interface|type) )\w+/gm) ?? []),
  ];
}

function linesOf(command, path) {
  const operands = command.registeredArguments.map((each) => {
    const name = `${each.name()}${each.variadic ? '...' : ''}`;
    return each.required ? `<${name}>` : `[${name}]`;
  });
  return [
    [path, ...operands].join(' '),
    ...command.options.map(({ flags }) => `  ${flags}`).sort(),
    ...command.commands
      .toSorted((a, b) => (a.name() < b.name() ? -1 : 1))
      .flatMap((child) => linesOf(child, `${path} ${child.name()}`)),
  ];
}

test('each entry point exports the committed values and types', async () => {
  const lines = [];
  for (const [path, { types, default: code }] of Object.entries(manifest.exports)) {
    if (!types) continue;
    const values = Object.keys(await import(fileAt(code).href)).sort();
    const declared = declaredNames(readFileSync(fileAt(types), 'utf8')).sort();
    expect(declared).toEqual(expect.arrayContaining(values));
    lines.push(
      path.replace('.', manifest.name),
      ...values.map((name) => `  value ${name}`),
      ...declared.filter((name) => !values.includes(name)).map((name) => `  type ${name}`),
    );
  }
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('exports.txt');
});

test('each command takes the committed arguments and flags', async () => {
  const program = new Command();
  for (const register of COMMANDS) register(program);
  await expect(`${linesOf(program, manifest.name).join('\n')}\n`).toMatchFileSnapshot('commands.txt');
});
