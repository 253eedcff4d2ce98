import { expect, test } from 'vitest';
import { fillTemplate, templateColumns } from '../../src/core/text/template.js';

test('a column is named in any case and spacing', () => {
  const template = 'Hi {{ First Name }} ({{first_name}}): {{TEXT}} \\{{kept}}';
  expect(templateColumns(template)).toEqual(['first_name', 'text']);
  expect(fillTemplate(template, { 'First-Name': 'Zoë', text: 'ok' })).toBe('Hi Zoë (Zoë): ok {{kept}}');
});

test('cell text is never read as a template', () => {
  expect(fillTemplate('{{a}} {{b}}', { a: '{{b}} $& \\{{b}}', b: '{{a}}' })).toBe('{{b}} $& \\{{b}} {{a}}');
});

test('an unknown column is named, with those that exist', () => {
  expect(() => fillTemplate('{{constructor}}', { a: '' })).toThrow('{{constructor}} names no column. Use one of: a.');
});
