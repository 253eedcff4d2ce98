import type { Config } from '../../config/config.js';
import { lookUpPrices } from '../../config/prices.js';
import { missingKeyMessage, type Providers, resolveProviders } from '../../config/providers.js';
import { messageOf } from '../../core/errors.js';
import { namedModels } from '../../core/settings/models.js';
import type { Environment } from '../../files/folders.js';
import { findProgram } from '../../local/programs.js';
import { missingSecrets } from '../../notices/secret.js';
import { Endpoints } from '../../providers/endpoints.js';
import { addressOf } from '../../providers/explain.js';
import { type Probe, probeModel } from '../../providers/probe.js';
import { requireSandbox } from '../../sandbox/run.js';
import { isSearchable, registeringCommand } from '../../temporal/search-attributes.js';
import type { LazyConnection } from '../hosting/connection.js';
import type { Hosting } from '../hosting/hosting.js';
import type { Session } from '../session.js';

export interface Finding {
  subject: string;
  /** `warn` is for what only some commands need. */
  status: 'ok' | 'warn' | 'fail';
  /** Unless all is well, it says how to fix it. */
  message: string;
}

export async function examine(
  { setup, connection, hosting }: Pick<Session, 'setup' | 'connection' | 'hosting'>,
  further: string[],
): Promise<Finding[]> {
  const findings = [nodeFinding()];
  let config: Config;
  let providers: Providers;
  try {
    config = await setup.config();
    providers = resolveProviders(config.providers ?? {}, setup.env);
  } catch (error) {
    return [...findings, { subject: 'config', status: 'fail', message: messageOf(error) }];
  }
  findings.push(
    { subject: 'config', status: 'ok', message: config.path ?? 'no file, so the defaults apply' },
    await finding('Temporal', 'fail', () => temporalState(connection, hosting, setup.env)),
    await finding('search attributes', 'warn', () => searchState(connection)),
    await finding('sandbox', 'warn', async () => (await requireSandbox({ env: setup.env, log: setup.log })).path),
  );
  for (const provider of Object.keys(config.providers ?? {}).flatMap((name) => providers.get(name) ?? [])) {
    const [status, message] = provider.missingVariable
      ? (['fail', missingKeyMessage(provider)] as const)
      : (['ok', `set up as ${addressOf(provider)}`] as const);
    findings.push({ subject: `provider ${provider.name}`, status, message });
  }
  for (const message of missingSecrets(config.notify ?? [], setup.env))
    findings.push({ subject: 'notify', status: 'warn', message });
  const models = [...new Set([...namedModels(config.settings), ...further])];
  if (models.length === 0) {
    findings.push({
      subject: 'model',
      status: 'warn',
      message: 'None is named, so none was tried. Give --model NAME, or set AUTOREASON_MODEL.',
    });
  }
  const prices = await lookUpPrices(models, config.prices, providers);
  const endpoints = new Endpoints(providers, { env: setup.env });
  for (const model of models) {
    findings.push(await finding(`model ${model}`, 'fail', () => probeModel(model, endpoints, setup.env)));
    if (!prices[model])
      findings.push({
        subject: `price of ${model}`,
        status: 'warn',
        message: 'It is unknown, so --max-cost is refused. Set it under "prices" in the config.',
      });
  }
  return findings;
}

async function finding(
  subject: string,
  onFault: Finding['status'],
  look: () => Promise<string | Probe>,
): Promise<Finding> {
  try {
    const seen = await look();
    return typeof seen === 'string' ? { subject, status: 'ok', message: seen } : { subject, ...seen };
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

async function temporalState(connection: LazyConnection, hosting: Hosting, env: Environment): Promise<string> {
  const { client, connectionOptions, namespace } = await connection.open();
  const { serverVersion } = await client.workflowService.getSystemInfo({});
  const cli = await findProgram('temporal', { env, fetch: false }).catch(() => undefined);
  return `${hosting.name} ${serverVersion} at ${connectionOptions.address}, namespace ${namespace}${cli ? `. Its CLI is ${cli}` : ''}`;
}

async function searchState(connection: LazyConnection): Promise<string | Probe> {
  const { client, namespace } = await connection.open();
  if (await isSearchable(client)) return 'registered';
  const message = `They are not registered, so Temporal's UI cannot filter by them. Jobs run all the same. To add them: ${registeringCommand(namespace)}`;
  return { status: 'warn', message };
}
