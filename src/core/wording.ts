// Errors are written for the command. Each flag has a setting or an option of the same name, which a program is told instead.

let isCommand = false;

/** For the command's own process: its errors name flags. */
export function speakOfFlags(): void {
  isCommand = true;
}

export function worded(message: string): string {
  return isCommand ? message : withoutFlags(message);
}

/** Turns `--max-cost N` into `maxCost`. What stands in double quotes is a user's text or a whole command, and stays. */
export function withoutFlags(message: string): string {
  return message.replace(
    /"[^"]*"|(?<=^|[\s(])--([a-z]+(?:-[a-z]+)*)(?: [A-Z]+\b(?![:_]))?/g,
    (quoted, flag?: string) =>
      flag ? `\`${flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())}\`` : quoted,
  );
}
