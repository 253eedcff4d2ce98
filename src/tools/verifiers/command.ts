import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommandVerifierSettings } from '../../config/verifiers.js';
import { SetupError } from '../../core/errors.js';
import { requireSandbox } from '../../sandbox/run.js';
import { findRuntime } from '../../sandbox/runtime.js';
import { verdictOf } from '../commands/result.js';
import { runCommand } from '../commands/run.js';
import { CHECK_INSTRUCTIONS, type Verifier, type VerifierContext } from './verifier.js';

const OFFLINE = 'It has no network and ten seconds.';

export const BUILT_IN_VERIFIERS: Record<string, CommandVerifierSettings> = {
  python_interpreter: {
    type: 'command',
    command: [process.platform === 'win32' ? 'python' : 'python3', '{file}'],
    file: 'main.py',
    language: 'python',
    instructions: `Put a whole Python program in the block. It must print what it finds, and fail an assert if the hypothesis is false. ${OFFLINE}`,
  },
  javascript: {
    type: 'command',
    // With the flag, `import` and `require` both work on every supported Node.
    command: [process.execPath, '--experimental-detect-module', '--no-warnings', '{file}'],
    file: 'main.js',
    language: 'javascript',
    instructions: `Put a whole Node.js program in the block. It must print what it finds, and throw if the hypothesis is false. ${OFFLINE}`,
  },
};

export function commandVerifier(settings: CommandVerifierSettings, context: VerifierContext): Verifier {
  const { file = 'input.txt', seconds, memoryMb } = settings;
  const { env, unsafe, baseFolder, log } = context;
  // The command runs in a scratch folder, so the operator's files that it names are mounted at their absolute paths.
  const ownFile = (word: string, index: number): string | undefined => {
    const path = resolve(baseFolder, word);
    const meansPath = index === 0 ? /[\\/]/.test(word) : word !== file;
    return meansPath && existsSync(path) && statSync(path).isFile() ? path : undefined;
  };
  const command = settings.command.map((word, index) => ownFile(word, index) ?? word.replaceAll('{file}', file));
  const readOnly = [
    ...settings.command.flatMap((word, index) => (index > 0 && ownFile(word, index)) || []),
    ...(settings.readOnly ?? []).map((path) => resolve(baseFolder, path)),
  ];
  const takesFile = settings.command.some((word) => word.includes('{file}'));

  const prepare = async (): Promise<void> => {
    const missing = readOnly.find((path) => !existsSync(path));
    if (missing) throw new SetupError(`${missing} does not exist. Correct the verifier's readOnly list.`);
    await findRuntime(command[0] ?? '', env);
    if (!unsafe) await requireSandbox({ env, log });
  };
  return {
    info: {
      instructions: settings.instructions ?? CHECK_INSTRUCTIONS,
      language: settings.language ?? 'text',
      search: false,
    },
    prepare,
    async run(input, signal) {
      await prepare();
      const job = { command, readOnly, text: input, file, stdin: takesFile ? '' : input, timeout: seconds, memoryMb };
      return verdictOf(await runCommand(job, { signal, unsafe, env }));
    },
  };
}
