import { createReadStream, createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { type ExtractOptions, extract } from 'tar-fs';
import { openPromise } from 'yauzl';
import { ZSTDDecoder } from 'zstddec/stream';
import { chunksOfFile } from '../files/bytes.js';

/** The zstd decoder throws nothing on data that it cannot read: it gives empty chunks for ever. */
const MAX_EMPTY_CHUNKS = 1000;

/** Unpacks a .zip, .tar.gz, .tgz or .tar.zst into a folder that exists. It needs no other program. */
export function unpack(archive: string, folder: string): Promise<void> {
  if (archive.endsWith('.zip')) return unzip(archive, folder);
  // The test of links refuses a link to a link, which Ollama's libraries have. No file is written through a link.
  const untar = extract(folder, { chown: false, validateSymlinks: false } as ExtractOptions);
  return archive.endsWith('.zst')
    ? pipeline(unzstd(archive), untar)
    : pipeline(createReadStream(archive), createGunzip(), untar);
}

async function unzip(archive: string, folder: string): Promise<void> {
  const zip = await openPromise(archive);
  // The library refuses a name that would leave the folder.
  for await (const entry of zip.eachEntry()) {
    if (entry.fileName.endsWith('/')) continue;
    const path = join(folder, entry.fileName);
    await mkdir(dirname(path), { recursive: true });
    await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(path, { mode: 0o755 }));
  }
}

async function* unzstd(archive: string): AsyncGenerator<Buffer> {
  const decoder = new ZSTDDecoder();
  await decoder.init();
  let empty = 0;
  for (const chunk of decoder.decodeStreaming(chunksOfFile(archive))) {
    empty = chunk.length === 0 ? empty + 1 : 0;
    if (empty > MAX_EMPTY_CHUNKS) throw new Error('the archive is not readable as zstd');
    if (empty === 0) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    // Decoding takes seconds, and a worker must send its heartbeats meanwhile.
    await setImmediate();
  }
}
