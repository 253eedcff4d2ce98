import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { FolderVerifierSettings } from '../../config/verifiers.js';
import { InputError, messageOf, SetupError } from '../../core/errors.js';
import { type Guess, warnOfGuesses } from '../../files/encoding.js';
import { readPdfText } from '../../files/pdf.js';
import { readTextFile } from '../../files/text.js';
import { PassageIndex } from './passage-index.js';
import { SEARCH_INSTRUCTIONS, type Verifier, type VerifierContext } from './verifier.js';

const RESULTS = 5;
const MAX_FOLDER_CHARS = 50e6;

/** Searches a folder as it was at first use. */
export function folderVerifier(settings: FolderVerifierSettings, { baseFolder, log }: VerifierContext): Verifier {
  let index: Promise<PassageIndex> | undefined;
  const prepare = (): Promise<PassageIndex> => {
    index ??= indexFolder(resolve(baseFolder, settings.path), log).catch((error) => {
      index = undefined;
      throw error;
    });
    return index;
  };
  return {
    info: { instructions: settings.instructions ?? SEARCH_INSTRUCTIONS, language: 'text', search: true },
    prepare,
    async run(query) {
      const passages = (await prepare()).search(query, RESULTS);
      if (passages.length === 0) return { status: 'FAILED', evidence: 'No document has any of these words.', passages };
      // Quoted line by line, so that a document cannot pose as another source.
      const shown = passages.map(
        ({ source, text }) => `Source: ${JSON.stringify(source)}\n${text.replace(/^(?=.)/gm, '> ')}`,
      );
      return { status: 'SUCCESS', evidence: shown.join('\n\n'), passages };
    },
  };
}

async function indexFolder(folder: string, log: VerifierContext['log']): Promise<PassageIndex> {
  const index = new PassageIndex();
  const names = await filesIn(folder).catch((error) => {
    throw new SetupError(`Cannot read the folder ${folder} (${messageOf(error)}). Correct the verifier's path.`);
  });
  const guesses: Guess[] = [];
  let size = 0;
  for (const name of names.sort()) {
    try {
      const path = join(folder, name);
      const text = /\.pdf$/i.test(name)
        ? await readPdfText(path)
        : readTextFile(path, undefined, { guesses, noFlag: true });
      size += text.length;
      index.add(name, text);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      log?.(`Not searched: ${error.message}`);
    }
    if (size > MAX_FOLDER_CHARS) {
      throw new SetupError(`${folder} holds over 50 MB of text. Name a smaller folder, or use an MCP search tool.`);
    }
    // Heartbeats must get through while a large folder is read.
    await setImmediate();
  }
  warnOfGuesses(guesses, { warn: log, noFlag: true });
  if (index.isEmpty)
    throw new SetupError(`${folder} holds no text documents. Save them as plain text, Markdown or PDF.`);
  return index;
}

/** Hidden files hold secrets such as .env, and links lead out of the folder, so neither is listed. */
async function filesIn(folder: string, prefix = ''): Promise<string[]> {
  const entries = await readdir(join(folder, prefix), { withFileTypes: true });
  const lists = entries
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .map((entry) => {
      if (entry.isDirectory()) return filesIn(folder, `${prefix}${entry.name}/`);
      return entry.isFile() ? [prefix + entry.name] : [];
    });
  return (await Promise.all(lists)).flat();
}
