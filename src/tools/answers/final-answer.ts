import { splitThinking } from '../../core/replies/thinking.js';

/** A label that opens a line, or a sentence's way of announcing the answer. */
const LABEL =
  /^[ \t*_#>]{0,10}(?:final(?: answer)?|answer)[ *_]{0,4}(?::[*_]{0,2}|$)|^#### (?=-?\d)|\b(?:final answer|the answer|the correct (?:answer|option|choice))(?: is\b:?|:)/gim;
/** A short reply may give a choice, a yes or a no, and then its reason. */
const OPENING = /^\W*(?:(?:yes|no|true|false)[*_]*[,.!:;]|[a-e]\W*$)/i;
const PLEASANTRY = /^\W*(?:(?:i )?hope|let me know|feel free|would you like|if you|happy to|good luck)\b\D*$/i;
const BOX = /\\(?:boxed|fbox)\s*\{/g;
/** Boxes with no more than this between them hold the parts of one answer. */
const BETWEEN_PARTS = /^(?:[\s,;$]|\\[()[\],; ]|\\q?quad|(?:\\text\s*\{)?\s*(?:and|or)\s*\}?|\w(?:_\{?\w+\}?)?\s*=)*$/;
/** Only the end of a long reply is read. */
const TAIL = 20_000;

/** Whether a text marks its answer, with a label or a box. */
export function marksAnswer(text: string): boolean {
  return text.search(LABEL) >= 0 || text.search(BOX) >= 0;
}

/** The part of a reply that gives its answer: its last box or label, or else its last sentence. */
export function finalAnswerIn(reply: string): string {
  const text = splitThinking(reply, [])
    .answer.slice(-TAIL)
    .replace(/<answer>([\s\S]*?)<\/answer>/gi, '\nAnswer: $1\n')
    .trim();
  const label = [...text.matchAll(LABEL)].at(-1);
  const boxes = boxesIn(text);
  const last = boxes.at(-1);
  const labelled = label && text.slice(label.index + label[0].length).trim();
  if (last && (!labelled || last.to > label.index)) return `\\(${joinedBoxes(text, boxes)}\\)`;
  const sentences = sentencesOf(labelled || text);
  while (sentences.length > 1 && PLEASANTRY.test(sentences.at(-1) ?? '')) sentences.pop();
  const opensWithAnswer = labelled || (sentences.length <= 3 && OPENING.test(sentences[0] ?? ''));
  return sentences.at(opensWithAnswer ? 0 : -1) ?? '';
}

/** A line that ends in a colon, and a formula on lines of its own, belong to the sentence around them. */
export function sentencesOf(text: string): string[] {
  const joined = text
    .replace(/^[ \t]*\d+[.)] (?=\S)/gm, '')
    .replace(/\$\$[\s\S]+?\$\$|\\\[[\s\S]+?\\\]|\\\([\s\S]+?\\\)|\\begin\{(\w+)\}[\s\S]+?\\end\{\1\}/g, (formula) =>
      formula.replace(/\s+/g, ' '),
    )
    .replace(/(?<=:|\bis)[ \t]*\n\s*/g, ' ');
  return joined
    .split(/\n|(?<=[^\s.]{2}[.!?]\$?|\d\.\$?)\s+(?=\p{Lu})/u)
    .map((sentence) => sentence.trim())
    .filter((sentence) => /[^\s*_=`.-]/.test(sentence));
}

interface Box {
  from: number;
  to: number;
  content: string;
}

function boxesIn(text: string): Box[] {
  return [...text.matchAll(BOX)].slice(-50).flatMap(({ index: from, 0: opening }) => {
    let depth = 1;
    for (let at = from + opening.length; at < text.length; at++) {
      if (text[at] === '\\') at++;
      else if (text[at] === '{') depth++;
      else if (text[at] === '}' && --depth === 0)
        return { from, to: at + 1, content: text.slice(from + opening.length, at) };
    }
    return [];
  });
}

function joinedBoxes(text: string, boxes: Box[]): string {
  const first = boxes.findLastIndex(
    (box, index) => index === 0 || !BETWEEN_PARTS.test(text.slice(boxes[index - 1]?.to, box.from)),
  );
  return [...new Set(boxes.slice(first).map(({ content }) => content.replace(/(?<!\\)\$/g, '').trim()))].join('; ');
}
