import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Connection } from '@temporalio/client';
import { SEARCH_KEYS } from '../core/job/search-attributes.js';

const KEYS = Object.values(SEARCH_KEYS);
/** Each type, as Temporal's CLI names it and as its API numbers it. */
const TYPES = { KEYWORD: { name: 'Keyword', number: 2 }, KEYWORD_LIST: { name: 'KeywordList', number: 7 } } as const;
const ASK_AGAIN_MS = 60_000;

const answers = new WeakMap<object, { isKnown: Promise<boolean>; at: number }>();

/** Whether the namespace has all our search attributes. A workflow that set one which it lacks would be stuck. */
export async function isSearchable(client: Client): Promise<boolean> {
  const last = answers.get(client.connection);
  if (last && (Date.now() - last.at < ASK_AGAIN_MS || (await last.isKnown))) return last.isKnown;
  const isKnown = canQuery(client);
  answers.set(client.connection, { isKnown, at: Date.now() });
  return isKnown;
}

/** A query asks less than the operator's API, which Temporal Cloud closes to applications. */
function canQuery(client: Client): Promise<boolean> {
  const query = KEYS.map(({ name }) => `${name} = 'none'`).join(' AND ');
  return client.workflow.count(`WorkflowId = 'none' AND ${query}`).then(
    () => true,
    () => false,
  );
}

/** Registers them on the embedded server. If that fails, jobs run without them. */
export async function addSearchAttributes(client: Client): Promise<void> {
  if (await canQuery(client)) return;
  const searchAttributes = Object.fromEntries(KEYS.map(({ name, type }) => [name, TYPES[type].number]));
  const request = { namespace: client.options.namespace, searchAttributes };
  await (client.connection as Connection).operatorService.addSearchAttributes(request).catch(() => {});
  for (const deadline = Date.now() + 5000; Date.now() < deadline && !(await canQuery(client)); ) await sleep(50);
}

/** The command of Temporal's CLI that registers them. */
export function registeringCommand(namespace: string): string {
  const flags = KEYS.map(({ name, type }) => `--name ${name} --type ${TYPES[type].name}`);
  return `temporal operator search-attribute create --namespace ${namespace} ${flags.join(' ')}`;
}
