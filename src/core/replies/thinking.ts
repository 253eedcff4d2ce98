const OPENING = /^\s*<(think|thinking|thought|reasoning)>/i;

/** Separates a reply from the thinking that some servers leave at its start. */
export function splitThinking(content: string): { answer: string; thinking: string } {
  const opening = OPENING.exec(content);
  if (opening) {
    const rest = content.slice(opening[0].length);
    const closing = new RegExp(`</${opening[1]}>`, 'i').exec(rest);
    if (!closing) return { answer: '', thinking: rest.trim() };
    return {
      answer: rest.slice(closing.index + closing[0].length).trim(),
      thinking: rest.slice(0, closing.index).trim(),
    };
  }
  // Some chat templates put the opening tag in the prompt, so the reply holds only the closing one.
  const closing = /<\/think>[ \t]*\r?\n/.exec(content);
  const before = content.slice(0, closing?.index ?? 0);
  if (!closing || /<think>|^\s*<(document|changes)>/.test(before)) return { answer: content.trim(), thinking: '' };
  return { answer: content.slice(closing.index + closing[0].length).trim(), thinking: before.trim() };
}
