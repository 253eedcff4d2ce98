import { bytesOf, MEGABYTE, readBytes } from './bytes.js';
import { asUtf8, type TextOptions } from './encoding.js';

/** A text file as clean text. `maxBytes` defaults to 10 MB. */
export function readTextFile(path: string, maxBytes = 10 * MEGABYTE, options: TextOptions = {}): string {
  return decodeText(readBytes(path, maxBytes), path, options);
}

/** Text with no BOM and with `\n` line ends. `name` is for messages. */
export function decodeText(bytes: Uint8Array, name: string, options: TextOptions = {}): string {
  return withLineFeeds(Buffer.concat([...asUtf8(bytesOf(bytes), name, options)()]).toString());
}

/** Each run of `\r` is matched once, because a pattern that backtracks would take minutes on a long one. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r+\n?/g, (run) => (run.endsWith('\n') ? '\n' : '\n'.repeat(run.length)));
}
