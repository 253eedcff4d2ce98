import { printable } from '../core/text/quoting.js';

/** Trusted HTML. Only this file can make it, so any other value that reaches a page is escaped. */
class Html {
  readonly #source: string;

  constructor(source: string) {
    this.#source = source;
  }

  toString(): string {
    return this.#source;
  }
}

export type { Html };

/** `false`, `null` and `undefined` show nothing. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

function render(content: Content): string {
  if (content instanceof Html) return content.toString();
  if (Array.isArray(content)) return content.map(render).join('');
  if (content === false || content === null || content === undefined) return '';
  return printable(String(content)).replace(/[&<>"']/g, (char) => ENTITIES[char] as string);
}

/** A template tag that escapes its values, for use between tags and in quoted attributes. */
export function html(markup: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(markup.map((part, index) => part + render(values[index])).join(''));
}
