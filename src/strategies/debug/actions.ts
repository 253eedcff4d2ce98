import type { ProjectAction } from '../../core/job/activities.js';
import { type Block, languageOf } from '../../core/replies/fences.js';
import { isDiff } from '../../core/replies/step.js';

const PATH = String.raw`[\p{L}\p{N}_./@-]+\.[A-Za-z]\w*`;
/** After the fence: `python src/a.py`, `python:a.py`, `js title="a.js"` or `a.py`. */
const IN_INFO = new RegExp(`(?:^|[\\s:="])(${PATH})"?$`, 'u');
/** A line that is only a path: in a comment, a heading, bold or code, perhaps after "File:". */
const AS_A_LINE = new RegExp(`^[#/*\`\\s]*(?:(?:file|path|filename):[*\`\\s]*)?(${PATH})[*\`:/\\s]*$`, 'iu');

/** What a block asks for, in any of the ways that models write it. Null if that cannot be told. */
export function actionOf(block: Block, hypothesis: string): ProjectAction | null {
  const { info, text } = block;
  const language = languageOf(block);
  const [first = '', ...rest] = text.split('\n');
  const inInfo = /^file[\s:]+(.+)/.exec(info)?.[1] ?? IN_INFO.exec(info)?.[1];
  const pathOn = (line = ''): string | undefined =>
    line.length < 300 && !line.startsWith('#!') ? AS_A_LINE.exec(line)?.[1] : undefined;
  const path = inInfo ?? pathOn(hypothesis.split('\n').at(-1));

  if (language === 'read') {
    return { type: 'read', paths: [inInfo ?? '', first, ...rest].map((line) => line.trim()).filter(Boolean) };
  }
  if (isDiff(block)) return { type: 'diff', text, path };
  if (!text.trim()) return null;
  if (language === 'file' && !inInfo)
    return { type: 'file', path: pathOn(first) ?? first.trim(), text: rest.join('\n') };
  if (path) return { type: 'file', path, text };
  const inComment = /^(#|\/\/|\/\*)/.test(first) && pathOn(first);
  if (inComment) return { type: 'file', path: inComment, text: rest.join('\n') };
  return language === 'python' || language === 'javascript' || language === 'sh'
    ? { type: 'run', language, text }
    : null;
}
