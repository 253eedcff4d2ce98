import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { afterAll, describe, expect, test } from 'vitest';
import { InputError } from '../../src/core/errors.js';
import { decodeText, readTextFile } from '../../src/files/text.js';

const folder = mkdtempSync(join(tmpdir(), 'text-'));
afterAll(() => rmSync(folder, { recursive: true }));

describe('decodeText', () => {
  const clean = 'Zoë’s café\n\n€5 – “only”\n';

  test.each(['utf8', 'utf16le', 'utf16be', 'utf32le', 'win1252'])('reads %s with any BOM and line end', (encoding) => {
    for (const addBOM of [true, false]) {
      for (const end of ['\n', '\r\n', '\r', '\r\r\n']) {
        expect(decodeText(iconv.encode(clean.replaceAll('\n', end), encoding, { addBOM }), 'f')).toBe(clean);
      }
    }
  });

  test.each([
    ['win1252', 'é'],
    ['win1252', 'BMW opens a plant in São Paulo.'],
    ['win1252', 'Größe: 5 €'],
    ['win1252', 'Skriv en kort besked: Ugyldig værdi, så prøv igen i næste uge.'],
    ['win1252', 'Title\n———————\nIt’s fine'],
    ['win1252', 'Não, a ação é às três. '.repeat(30)],
    ['win1250', 'Zażółć gęślą jaźń, proszę napisać krótką wiadomość do klienta. '.repeat(5)],
    ['win1251', 'Напишите короткое письмо клиенту о задержке заказа.'],
    ['shift_jis', 'お客様への短いお詫びのメールを書いてください。'],
    ['gbk', '请给客户写一封简短的道歉邮件，说明我们的订单延迟了。'],
    ['utf16be', '请给客户写一封简短的邮件\n'],
    ['utf8', ''],
  ])('detects %s (%#)', (encoding, text) => {
    expect(decodeText(iconv.encode(text, encoding), 'f')).toBe(text);
  });

  test('names --encoding for a scrap too short to tell, and reads it once that is given', () => {
    const scrap = iconv.encode('café', 'utf16le');
    expect(() => decodeText(scrap, 'f')).toThrow('--encoding');
    expect(decodeText(scrap, 'f', { encoding: 'utf-16le' })).toBe('café');
  });

  const read = (bytes, options = {}) => {
    const warnings = [];
    return { text: decodeText(bytes, 'f', { ...options, warn: (line) => warnings.push(line) }), warnings };
  };

  test('warns of a guess, and offers --encoding only where it applies', () => {
    const polish = iconv.encode('Proszę opisać łódź', 'win1250');
    expect(read(polish)).toEqual({
      text: 'Proszę opisać łódź',
      warnings: [expect.stringMatching(/Windows-1250 for f\..*--encoding/)],
    });
    expect(read(polish, { noFlag: true }).warnings).toEqual([
      'Warning: guessed the encoding Windows-1250 for f. If that is wrong, save the text as UTF-8.',
    ]);
    expect(read(polish, { encoding: 'cp1250' }).warnings).toEqual([]);
  });

  test.each([undefined, 'windows-1251'])('reads UTF-8 and a BOM with no warning, given the encoding %s', (encoding) => {
    const marked = ['utf8', 'utf16le', 'utf16be', 'utf32le', 'utf32be'].map((name) =>
      iconv.encode(clean, name, { addBOM: true }),
    );
    for (const bytes of [Buffer.from(clean), ...marked]) {
      expect(read(bytes, { encoding })).toEqual({ text: clean, warnings: [] });
    }
  });

  test.each([
    ['win1252', 'It costs £30.'],
    ['win1252', 'A naïve plan for 5 €.'],
    ['gbk', '请给客户写一封简短的道歉邮件，说明我们的订单延迟了。\n'.repeat(3)],
    ['utf16le', 'Meet at the café.'],
  ])('detects %s after 100 KB of ASCII (%#)', (encoding, end) => {
    const text = `${'Write a short email to the customer.\n'.repeat(3000)}${end}`;
    expect(decodeText(iconv.encode(text, encoding), 'f')).toBe(text);
  });

  test('follows a given encoding, and refuses a wrong one', () => {
    expect(decodeText(iconv.encode('Да', 'koi8-r'), 'f', { encoding: 'koi8-r' })).toBe('Да');
    expect(() => decodeText(iconv.encode('café au lait', 'win1252'), 'f', { encoding: 'utf-8' })).toThrow(
      'not valid utf-8',
    );
    expect(() => decodeText(Buffer.from('a'), 'f', { encoding: 'elvish' })).toThrow('"elvish" is unknown');
  });

  test.each([
    ['%PDF-1.7\n1 0 obj', 'f is a PDF'],
    ['PK\x03\x04\x14\0\0\0', 'f is a Word, Excel or zip file'],
    ['\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01', 'f is a binary file'],
    ['first line\nsecond \0line.', 'f, line 2: a NUL'],
    [`${Buffer.from('é '.repeat(30)).toString('latin1')}caf\xe9 noir`, 'mixes UTF-8'],
  ])('refuses what is not text (%#)', (bytes, message) => {
    expect(() => decodeText(Buffer.from(bytes, 'latin1'), 'f')).toThrow(message);
  });
});

describe('readTextFile', () => {
  test('names a missing file and a folder', () => {
    expect(() => readTextFile(join(folder, 'none'))).toThrow(InputError);
    expect(() => readTextFile(join(folder, 'none'))).toThrow('does not exist');
    expect(() => readTextFile(folder)).toThrow('is a folder');
  });

  test('reads up to the limit and no further', () => {
    const path = join(folder, 'five');
    writeFileSync(path, '12345');
    expect(readTextFile(path, 5)).toBe('12345');
    expect(() => readTextFile(path, 4)).toThrow('limit of 4 bytes');
    truncateSync(path, 2 ** 33);
    expect(() => readTextFile(path)).toThrow('limit of 10 MB');
  });

  test.skipIf(process.platform === 'win32')('reads a pipe, within the limit', () => {
    const pipeOf = (name) => {
      const pipe = join(folder, name);
      execFileSync('mkfifo', [pipe]);
      spawn('sh', ['-c', 'printf "from a pipe" > "$0"', pipe]);
      return pipe;
    };
    expect(readTextFile(pipeOf('a'))).toBe('from a pipe');
    expect(() => readTextFile(pipeOf('b'), 4)).toThrow('limit of 4 bytes');
  });
});
