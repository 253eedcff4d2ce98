export interface Redactor {
  /** Removes secrets from an error, and anything else that looks like a key, such as a half-masked one. */
  error(text: string): string;
  /** Removes secrets from a reply, except short ones: a placeholder key may be an everyday word. */
  reply(text: string): string;
}

const MARK = '[redacted]';

export function redactor(secrets: readonly string[]): Redactor {
  const without = (wanted: readonly string[]): ((text: string) => string) => {
    const spellings = wanted
      .flatMap((secret) => [
        secret,
        encodeURIComponent(secret),
        JSON.stringify(secret).slice(1, -1).replaceAll('/', '\\/'),
        ...(secret.length >= 12 ? [Buffer.from(secret).toString('base64')] : []),
      ])
      .sort((a, b) => b.length - a.length);
    return (text) => spellings.reduce((clean, spelling) => clean.replaceAll(spelling, MARK), text);
  };
  const inErrors = without(secrets.filter((secret) => secret.length >= 4));
  return {
    error: (text) => inErrors(text).replace(/\b(?:sk-|AIza)[\w*.-]{8,}/g, MARK),
    reply: without(secrets.filter((secret) => secret.length >= 16 || (secret.length >= 8 && /[^a-z]/i.test(secret)))),
  };
}
