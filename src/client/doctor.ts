import { attemptCall } from '../activities/model/attempt.js';
import { Endpoints } from '../activities/model/endpoints.js';
import { addressOf } from '../activities/model/explain.js';
import { requireSandbox } from '../activities/sandbox/run.js';
import type { Config } from '../config/config.js';
import { lookUpPrices } from '../config/prices.js';
import {
  LOCAL_PROVIDER,
  locateModel,
  missingKeyMessage,
  type Providers,
  resolveProviders,
} from '../config/providers.js';
import { messageOf } from '../core/errors.js';
import { namedModels } from '../core/settings/models.js';
import { usesCluster } from '../files/folders.js';
import { findProgram } from '../local/programs.js';
import type { Session } from './session.js';

export interface Finding {
  subject: string;
  /** `warn` is for what only some commands need. */
  status: 'ok' | 'warn' | 'fail';
  /** Unless all is well, it says how to mend it. */
  message: string;
}

const PROBE_TIMEOUT_MS = 60_000;

export async function examine(session: Session, further: string[]): Promise<Finding[]> {
  const findings = [nodeFinding()];
  let config: Config;
  let providers: Providers;
  try {
    config = await session.config();
    providers = resolveProviders(config.providers ?? {}, session.env);
  } catch (error) {
    return [...findings, { subject: 'config', status: 'fail', message: messageOf(error) }];
  }
  findings.push(
    { subject: 'config', status: 'ok', message: config.path ?? 'no file, so the defaults apply' },
    await finding('Temporal', 'fail', () => temporalState(session)),
    await finding('sandbox', 'warn', async () => (await requireSandbox({ env: session.env, log: session.log })).path),
  );
  for (const provider of Object.keys(config.providers ?? {}).flatMap((name) => providers.get(name) ?? [])) {
    const [status, message] = provider.missingVariable
      ? (['fail', missingKeyMessage(provider)] as const)
      : (['ok', `set up as ${addressOf(provider)}`] as const);
    findings.push({ subject: `provider ${provider.name}`, status, message });
  }
  const models = [...new Set([...namedModels(config.settings), ...further])];
  if (models.length === 0) {
    findings.push({
      subject: 'model',
      status: 'warn',
      message: 'None is named, so none was tried. Give --model NAME, or set AUTOREASON_MODEL.',
    });
  }
  const prices = await lookUpPrices(models, config.prices, providers);
  const endpoints = new Endpoints(providers, { env: session.env });
  for (const model of models) {
    findings.push(await finding(`model ${model}`, 'fail', () => probe(model, endpoints, session)));
    if (!prices[model])
      findings.push({
        subject: `price of ${model}`,
        status: 'warn',
        message: 'It is unknown, so --max-cost is refused. Set it under "prices" in the config.',
      });
  }
  return findings;
}

async function finding(subject: string, onFault: Finding['status'], look: () => Promise<string>): Promise<Finding> {
  try {
    return { subject, status: 'ok', message: await look() };
  } catch (error) {
    return { subject, status: onFault, message: messageOf(error) };
  }
}

function nodeFinding(): Finding {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  return major > 20 || (major === 20 && minor >= 18)
    ? { subject: 'Node', status: 'ok', message: process.version }
    : { subject: 'Node', status: 'fail', message: `${process.version} is too old. Install Node 20.18 or later.` };
}

async function temporalState(session: Session): Promise<string> {
  const { client, connectionOptions, namespace } = await session.cluster();
  const { serverVersion } = await client.workflowService.getSystemInfo({});
  return `${usesCluster(session.env) ? 'cluster' : 'embedded server'} ${serverVersion} at ${connectionOptions.address}, namespace ${namespace}`;
}

/** A real call of a few tokens, judged by the rules that judge every call. */
async function probe(model: string, endpoints: Endpoints, { env }: Session): Promise<string> {
  if (locateModel(model, endpoints.providers).provider.name === LOCAL_PROVIDER) {
    const program = await findProgram('ollama', { env, fetch: false }).catch(() => undefined);
    return program ? `it is served by ${program}` : 'it is fetched, with Ollama, on first use';
  }
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  const outcome = await attemptCall(
    {
      number: 1,
      sequence: 0,
      pass: 0,
      role: 'author',
      step: 'doctor',
      attempt: 1,
      model,
      prompt: 'Say OK.',
      form: { name: 'text' },
      temperature: 0.8,
      maxTokens: 16,
      constrained: false,
      capped: false,
    },
    await endpoints.of(model),
    { redact: endpoints.redact, stopWaiting: signal, abort: signal, defaultWaitMs: 0 },
  );
  if (outcome.kind === 'answered')
    return [
      `it answered in ${outcome.result.ms} ms.`,
      ...(outcome.result.warnings ?? []).map(({ message }) => message),
    ].join(' ');
  if (outcome.kind === 'rate-limited') return `it is reachable, but at its rate limit: ${outcome.message}`;
  if (outcome.kind === 'obstacle') throw new Error(outcome.obstacle.message);
  throw new Error(
    `${outcome.kind === 'outage' ? outcome.message : 'It did not answer'}. Check that the server runs, and its address.`,
  );
}
