import type { NotifyEntry } from '../config/notify.js';
import type { Environment } from '../files/folders.js';

/** Why the target's notices cannot be signed here, if that is so. None is ever sent unsigned instead. */
export function missingSecret(target: NotifyEntry, env: Environment): string | undefined {
  const name = 'url' in target ? target.secretEnv : undefined;
  return name && !env[name]?.trim()
    ? `${name} is not set, so notices wait. Set it to the webhook's secret.`
    : undefined;
}

export function missingSecrets(targets: NotifyEntry[], env: Environment): string[] {
  return targets.flatMap((target) => missingSecret(target, env) ?? []);
}
