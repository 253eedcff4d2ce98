import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Ajv } from 'ajv';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { generatedFiles } from '../../scripts/schemas.mjs';
import { init } from '../../src/cli/commands/init.js';
import { loadConfig } from '../../src/config/config.js';
import { packageFile } from '../../src/files/package-files.js';
import { useLab } from '../support/lab.js';

const lab = useLab();
const read = (path) => readFileSync(path, 'utf8');
const frontMatterOf = (path) => read(path).split(/^---$/m)[1];
const uncommented = (yaml) => yaml.replace(/^( *)# (?=\s*[\w:-]+:( |$))(?!yaml-)/gm, '$1');

function faultsOf(kind, yaml) {
  const ajv = new Ajv({ validateFormats: false, allowUnionTypes: true });
  ajv.validate(JSON.parse(read(packageFile(`schemas/${kind}.schema.json`))), parse(yaml));
  return ajv.errors ?? [];
}

function runInit(folder) {
  const program = new Command();
  init(program);
  program.parse(['init', folder], { from: 'user' });
  return { config: join(folder, 'autoreason.yaml'), task: join(folder, 'task.md') };
}

test.each(Object.entries(generatedFiles()))('%s is current; `npm run schemas` renews it', (path, content) => {
  expect(read(packageFile(path))).toBe(content);
});

test('the settings page names every variable of ours that the source names', () => {
  const sources = readdirSync(packageFile('src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
  const variablesIn = (path) => read(packageFile(path)).match(/\bAUTOREASON_[A-Z_]+/g) ?? [];
  const used = sources.flatMap((name) => variablesIn(`src/${name}`));
  expect(new Set(variablesIn('docs/settings.md'))).toEqual(new Set(used));
});

test.each(readdirSync(packageFile('presets')))('the preset %s fits the task schema', (name) => {
  expect(faultsOf('task', frontMatterOf(packageFile(`presets/${name}`)))).toEqual([]);
});

test.each([
  ['config', 'maxPases: 3'],
  ['config', 'providers: { mine: { apiKey: secret } }'],
  ['task', 'providers: {}'],
  ['task', 'checks: { maxWords: many }'],
])('the %s schema refuses %s', (kind, yaml) => {
  expect(faultsOf(kind, yaml)).not.toEqual([]);
});

test("init's files fit the schemas that they name, with their examples switched on too", () => {
  const { config, task } = runInit(join(lab.folder, 'new/folder'));
  for (const [kind, yaml] of Object.entries({ config: read(config), task: frontMatterOf(task) })) {
    expect(existsSync(new URL(/\$schema=(\S+)/.exec(yaml)[1], pathToFileURL(config)))).toBe(true);
    expect(faultsOf(kind, yaml)).toEqual([]);
    expect(parse(uncommented(yaml))).not.toEqual(parse(yaml));
    expect(faultsOf(kind, uncommented(yaml))).toEqual([]);
  }
  writeFileSync(config, uncommented(read(config)));
  expect(loadConfig(config, {}).providers.gateway.apiKeyEnv).toBe('GATEWAY_API_KEY');
});

test("init's files run as they are", async () => {
  runInit(lab.folder);
  const { status, json } = await lab.cli(['run', 'task.md', '--json'], (await lab.model()).env);
  expect(status).toBe(0);
  expect(json().stopReason).toBe('converged');
  expect(json().warnings.map(({ code }) => code)).toEqual(['simulated']);
});

test('init keeps a file that exists, and writes the other', () => {
  const folder = mkdtempSync(join(lab.folder, 'again-'));
  const { config, task } = runInit(folder);
  writeFileSync(config, 'mine');
  rmSync(task);
  runInit(folder);
  expect([read(config), existsSync(task)]).toEqual(['mine', true]);
  expect(() => runInit(config)).toThrow(/Name a folder that you can write/);
});
