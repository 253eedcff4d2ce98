import type { Config } from '../../config/config.js';
import type { DeclaredVerifiers } from '../../config/verifiers.js';
import { capEvidence, type Verification, type VerifierInfo } from '../../core/checks/verification.js';
import { InputError, messageOf, SetupError } from '../../core/errors.js';
import type { Environment } from '../../files/folders.js';
import { BUILT_IN_VERIFIERS, commandVerifier } from './command.js';
import { folderVerifier } from './folder.js';
import { type FunctionVerifierSettings, functionVerifier, type VerifyFunction } from './function.js';
import { mcpVerifier } from './mcp.js';
import type { Verifier, VerifierContext } from './verifier.js';

export interface VerifierOptions {
  /** From the config file. A verifier with a built-in's name replaces the built-in. */
  declared?: DeclaredVerifiers;
  /** The user's functions. Each replaces any other verifier of the same name. */
  functions?: Record<string, VerifyFunction | FunctionVerifierSettings>;
  /** Default false. With true, code that a model wrote runs with the user's rights. */
  unsafe?: boolean;
  /** Default: this process's environment. */
  env?: Environment;
  /** The config file's folder, where relative paths start. Default: the working folder. */
  baseFolder?: string;
  /** Receives messages about installs, and about documents that cannot be searched. */
  log?: (line: string) => void;
}

/** Each method throws InputError for a name that the operator did not declare. */
export interface Verifiers {
  names: string[];
  describe(name: string): VerifierInfo;
  /** Throws SetupError for a missing program, sandbox, folder or variable. Call it before anything is spent. */
  prepare(name: string): Promise<void>;
  /** Rejects only when `signal` fires, or with a SetupError that a person can fix. */
  run(name: string, input: string, signal?: AbortSignal): Promise<Verification>;
}

/** The verifiers of a worker with this config and these options. */
export function verifiersOf(
  config: Config,
  options: Pick<VerifierOptions, 'env' | 'log'> & {
    verifiers?: VerifierOptions['functions'];
    unsafeNoSandbox?: boolean;
  },
): Verifiers {
  const { verifiers: functions, unsafeNoSandbox: unsafe, env, log } = options;
  return createVerifiers({ declared: config.verifiers, baseFolder: config.folder, functions, unsafe, env, log });
}

export function createVerifiers(options: VerifierOptions = {}): Verifiers {
  const { declared, functions = {}, unsafe = false, env = process.env, baseFolder = process.cwd(), log } = options;
  const context = { env, unsafe, baseFolder, log };
  const verifiers = new Map<string, Verifier>();
  for (const [name, settings] of Object.entries({ ...BUILT_IN_VERIFIERS, ...declared })) {
    verifiers.set(name, declaredVerifier(settings, context));
  }
  for (const [name, given] of Object.entries(functions)) verifiers.set(name, functionVerifier(given));
  const names = [...verifiers.keys()];

  const named = (name: string): Verifier => {
    const verifier = verifiers.get(name);
    if (verifier) return verifier;
    throw new InputError(
      `There is no verifier ${JSON.stringify(name)}. Use one of ${names.join(', ')}, or declare it in autoreason.yaml.`,
    );
  };
  return {
    names,
    describe: (name) => ({ name, ...named(name).info }),
    async prepare(name) {
      await named(name).prepare?.();
    },
    async run(name, input, signal) {
      const verifier = named(name);
      signal?.throwIfAborted();
      // An empty program exits 0, which would verify anything.
      if (!input.trim()) return { status: 'INCONCLUSIVE', evidence: 'The block is empty, so nothing was checked.' };
      const result = await verifier.run(input, signal).catch((error): Verification => {
        signal?.throwIfAborted();
        if (error instanceof SetupError) throw error;
        return { status: 'INCONCLUSIVE', evidence: `The verifier broke: ${messageOf(error)}` };
      });
      return { ...result, evidence: capEvidence(result.evidence) };
    },
  };
}

function declaredVerifier(settings: DeclaredVerifiers[string], context: VerifierContext): Verifier {
  switch (settings.type) {
    case 'command':
      return commandVerifier(settings, context);
    case 'mcp':
      return mcpVerifier(settings, context);
    case 'folder':
      return folderVerifier(settings, context);
  }
}
