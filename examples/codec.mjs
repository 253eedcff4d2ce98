// A payload codec: with `codec: ./codec.mjs` in the config of clients and workers, every payload is encrypted.
// The key is 32 bytes in hex, from PAYLOAD_KEY.
import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

const ENCODING = 'binary/aes-256-gcm';
const key = Buffer.from(process.env.PAYLOAD_KEY ?? '', 'hex');
if (key.length !== 32) throw new Error('PAYLOAD_KEY must be 32 bytes in hex');

// The original metadata goes in a line of JSON before the data.
function seal({ metadata, data }) {
  const fields = Object.entries(metadata ?? {}).map(([name, value]) => [name, Buffer.from(value).toString('base64')]);
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key, nonce);
  const body = [cipher.update(`${JSON.stringify(fields)}\n`), cipher.update(data ?? Buffer.alloc(0)), cipher.final()];
  return { metadata: { encoding: Buffer.from(ENCODING) }, data: Buffer.concat([nonce, cipher.getAuthTag(), ...body]) };
}

function open(payload) {
  if (Buffer.from(payload.metadata?.encoding ?? []).toString() !== ENCODING) return payload;
  const sealed = Buffer.from(payload.data);
  const cipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(0, 12)).setAuthTag(sealed.subarray(12, 28));
  const plain = Buffer.concat([cipher.update(sealed.subarray(28)), cipher.final()]);
  const lineEnd = plain.indexOf('\n');
  const fields = JSON.parse(plain.toString('utf8', 0, lineEnd));
  const metadata = Object.fromEntries(fields.map(([name, value]) => [name, Buffer.from(value, 'base64')]));
  return { metadata, data: plain.subarray(lineEnd + 1) };
}

export default {
  encode: async (payloads) => payloads.map(seal),
  decode: async (payloads) => payloads.map(open),
};
