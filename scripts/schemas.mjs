// Writes the JSON Schemas, and the tables of docs/settings.md, from the built zod schemas. `npm run schemas` runs it.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { configSchema } from '../dist/config/config.js';
import { taskFileSchema } from '../dist/config/task-file.js';

const PAGE = 'docs/settings.md';
const MARK = '<!-- `npm run schemas` writes all that follows. -->';
const fileAt = (path) => new URL(`../${path}`, import.meta.url);

function jsonSchemaOf(schema, title) {
  const { $schema, properties, ...rest } = z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { $schema, title, ...rest, properties: { $schema: { type: 'string' }, ...properties } };
}

const choicesOf = (node) => node.anyOf ?? node.oneOf;

function typeOf(node) {
  const values = node.enum ?? (node.const && [node.const]);
  if (values) return values.map((value) => `\`${value}\``).join(', ');
  if (choicesOf(node)) return [...new Set(choicesOf(node).map(typeOf))].join(' or ');
  if (Array.isArray(node.type)) return node.type.map((type) => typeOf({ type })).join(' or ');
  if (node.type === 'array') return node.items.enum ? `list of ${typeOf(node.items)}` : 'list';
  if (node.maximum !== undefined) return `${node.type}, ${node.minimum ?? node.exclusiveMinimum} to ${node.maximum}`;
  return { string: 'text', object: 'map' }[node.type] ?? node.type ?? 'any';
}

/** The rows of the keys below a node. A key of a union that `type` tells apart says which type it belongs to. */
function rowsBelow(node, path, variant = '') {
  if (choicesOf(node)) {
    return choicesOf(node).flatMap((choice) => {
      const type = choice.properties?.type?.const;
      if (!type) return rowsBelow(choice, path, variant);
      const { type: tag, ...properties } = choice.properties;
      const own = rowsOf({ ...tag, description: choice.description }, `${path}.type`);
      return [...own, ...rowsBelow({ ...choice, properties }, path, ` (${type})`)];
    });
  }
  if (node.items) return rowsBelow(node.items, `${path}[]`, variant);
  if (!node.properties) return node.additionalProperties ? rowsBelow(node.additionalProperties, `${path}.NAME`) : [];
  return Object.entries(node.properties).flatMap(([key, child]) =>
    rowsOf(child, `${path}.${key}`, variant, node.required?.includes(key)),
  );
}

function rowsOf(node, path, variant = '', isRequired = false) {
  const meaning = [isRequired && 'Required.', node.description?.replace(/[|<$]/g, '\\$&')].filter(Boolean).join(' ');
  // An arm's keys are the table's own.
  const below = path === 'arms' ? [] : rowsBelow(node, path, variant);
  return [`| \`${path}\`${variant} | ${typeOf(node)} | ${meaning} |`, ...below];
}

function section(title, { properties }, isWanted) {
  const rows = Object.keys(properties)
    .filter((key) => key !== '$schema' && isWanted(key))
    .flatMap((key) => rowsOf(properties[key], key));
  return [`## ${title}`, '', '| Key | Value | Meaning |', '| --- | --- | --- |', ...rows].join('\n');
}

/** The content that each generated file should have, by its path. */
export function generatedFiles() {
  const config = jsonSchemaOf(configSchema, 'autoreason config');
  const task = jsonSchemaOf(taskFileSchema, 'autoreason task file');
  const isShared = (key) => JSON.stringify(config.properties[key]) === JSON.stringify(task.properties[key]);
  const [opening] = readFileSync(fileAt(PAGE), 'utf8').split(MARK);
  const sections = [
    section('Keys of both files', config, isShared),
    section('Keys of a task file', task, (key) => !isShared(key)),
    section('Keys of the config file', config, (key) => !isShared(key)),
  ];
  return {
    'schemas/config.schema.json': `${JSON.stringify(config, null, 2)}\n`,
    'schemas/task.schema.json': `${JSON.stringify(task, null, 2)}\n`,
    [PAGE]: `${opening}${[MARK, ...sections].join('\n\n')}\n`,
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [path, content] of Object.entries(generatedFiles())) writeFileSync(fileAt(path), content);
}
