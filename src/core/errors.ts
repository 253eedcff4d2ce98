/** Bad input: nothing was started and nothing spent. The message is one line with the cause and the remedy. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** The machine or the cluster lacks something that the operator must supply. The message says how. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
