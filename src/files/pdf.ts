import { InputError, messageOf } from '../core/errors.js';
import { isBlank } from '../core/text/quoting.js';
import { MEGABYTE, readBytes } from './bytes.js';

/** The text of a PDF, with a blank line between pages. */
export async function readPdfText(path: string): Promise<string> {
  const bytes = Uint8Array.from(readBytes(path, 100 * MEGABYTE));
  const { extractText, getDocumentProxy } = await import('unpdf');
  let pages: string[];
  try {
    const document = await getDocumentProxy(bytes, { verbosity: 0 });
    pages = (await extractText(document).finally(() => document.loadingTask.destroy())).text;
  } catch (error) {
    throw new InputError(`${path} cannot be read as a PDF (${messageOf(error)}). Save it again, with no password.`);
  }
  if (pages.every(isBlank)) throw new InputError(`${path} holds no text, and may be a scan. Run OCR on it.`);
  // A word that is broken at the end of a line could be neither found nor quoted.
  return pages.join('\n\n').replace(/(?<=\p{Ll})-\n(?=\p{Ll})/gu, '');
}
