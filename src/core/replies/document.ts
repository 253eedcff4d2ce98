import type { Reading } from './reading.js';

export interface Document {
  text: string;
  /** The author's notes on its changes, which neither judges nor users get as part of the text. */
  changes?: string;
}

export function readDocument(reply: string): Reading<Document> {
  const outer = withoutChanges(reply, true);
  const opening = /<document>/i.exec(outer.rest);
  const closing = [...outer.rest.matchAll(/<\/document>/gi)].at(-1);
  if (opening && (!closing || closing.index < opening.index)) return { fault: 'its <document> tag is never closed' };
  const inner = withoutChanges(
    outer.rest.slice(opening ? opening.index + opening[0].length : 0, closing?.index),
    false,
  );
  if (/^\s*<changes>/i.test(inner.rest)) return { fault: 'its <changes> tag is never closed' };
  // Leading spaces on the first line of text may be code's indentation.
  const text = (inner.rest.includes('\n') ? inner.rest.replace(/^\s*\n/, '') : inner.rest.trimStart()).trimEnd();
  if (text === '') return { fault: 'its document is empty' };
  const changes = [...outer.changes, ...inner.changes].join('\n');
  return { value: changes ? { text, changes } : { text } };
}

/** Removes a <changes> block at either end or, with `outsideTags`, outside <document>. Any other block is content. */
function withoutChanges(reply: string, outsideTags: boolean): { rest: string; changes: string[] } {
  const blocks = changeBlocks(reply);
  const first = blocks[0];
  const last = blocks.at(-1);
  const isOutside = (side: string, tag: RegExp): boolean =>
    side.trim() === '' || (outsideTags && !tag.test(side) && tag.test(reply));
  const leading = first && isOutside(reply.slice(0, first.start), /<document>/i) ? first : undefined;
  const trailing = last && last !== leading && isOutside(reply.slice(last.end), /<\/document>/i) ? last : undefined;
  return {
    rest: reply.slice(leading?.end ?? 0, trailing?.start),
    changes: [leading, trailing].flatMap((block) => block?.notes || []),
  };
}

function changeBlocks(reply: string): { start: number; end: number; notes: string }[] {
  const blocks = [];
  let start: number | null = null;
  for (const tag of reply.matchAll(/<(\/?)changes>/gi)) {
    if (!tag[1]) start = tag.index;
    else if (start !== null) {
      blocks.push({
        start,
        end: tag.index + tag[0].length,
        notes: reply.slice(start + '<changes>'.length, tag.index).trim(),
      });
      start = null;
    }
  }
  return blocks;
}
