import { createHmac } from 'node:crypto';
import { execa } from 'execa';
import { request } from 'undici';
import type { NoticeTarget } from '../config/notify.js';
import type { Notice } from '../core/job/notice.js';
import type { Environment } from '../files/folders.js';
import { agentFor } from '../providers/http.js';
import { missingSecret } from './secret.js';

const WEBHOOK_TIMEOUT_MS = 15_000;
const COMMAND_TIMEOUT_MS = 60_000;

/** One try. It throws unless the target has taken the notice. No error holds the address, which may be a secret. */
export async function sendNotice(target: NoticeTarget, notice: Notice, env: Environment): Promise<void> {
  const body = JSON.stringify(notice);
  if ('command' in target) return runCommand(target.command, target.folder, body, env);
  const missing = missingSecret(target, env);
  if (missing) throw new Error(missing);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const secret = target.secretEnv && env[target.secretEnv];
  const dispatcher = agentFor(target.url);
  try {
    const { statusCode } = await request(target.url, {
      method: 'POST',
      body,
      dispatcher,
      signal: AbortSignal.timeout(WEBHOOK_TIMEOUT_MS),
      headers: {
        'content-type': 'application/json',
        'user-agent': 'autoreason',
        'webhook-id': notice.id,
        'webhook-timestamp': timestamp,
        ...(secret && { 'webhook-signature': signature(secret.trim(), `${notice.id}.${timestamp}.${body}`) }),
      },
    }).catch(({ code, name }) => {
      throw new Error(`The webhook could not be reached (${typeof code === 'string' ? code : name}).`);
    });
    if (statusCode >= 300) throw new Error(`The webhook answered ${statusCode}.`);
  } finally {
    await dispatcher.destroy();
  }
}

/** Standard Webhooks takes a secret for Base64, after an optional prefix. Any other secret is its own bytes. */
function signature(secret: string, content: string): string {
  const encoded = secret.replace(/^whsec_/, '');
  const key = /^[A-Za-z0-9+/]+={0,2}$/.test(encoded) ? Buffer.from(encoded, 'base64') : secret;
  return `v1,${createHmac('sha256', key).update(content).digest('base64')}`;
}

async function runCommand(command: string | string[], cwd: string, input: string, env: Environment): Promise<void> {
  const [program = '', ...args] = [command].flat();
  const { failed, timedOut, exitCode, code } = await execa(program, args, {
    shell: typeof command === 'string',
    ...{ cwd, env, extendEnv: false, input: `${input}\n` },
    // A child that the command leaves behind would hold a pipe open past the time limit.
    ...{ stdout: 'ignore', stderr: 'inherit', timeout: COMMAND_TIMEOUT_MS, reject: false },
  });
  if (failed) throw new Error(timedOut ? 'The command took too long.' : `The command failed (${exitCode ?? code}).`);
}
