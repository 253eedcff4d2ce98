import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client, Connection, type DataConverter } from '@temporalio/client';
import type { PayloadCodec } from '@temporalio/common';
import type { NativeConnectionOptions } from '@temporalio/worker';
import type { Config } from '../config/config.js';
import { InputError, messageOf } from '../core/errors.js';
import { routeOf } from './proxy.js';
import { Retries } from './retries.js';

/** A connection to Temporal: the cluster that the environment names, or else the embedded server. */
export interface Cluster {
  client: Client;
  namespace: string;
  connectionOptions: Pick<NativeConnectionOptions, 'tls' | 'apiKey' | 'metadata' | 'proxy'> & { address: string };
  dataConverter?: DataConverter;
  uiUrl?: string;
  close(): Promise<void>;
}

export interface ConnectOptions {
  config: Config;
  codec?: PayloadCodec;
  log: (line: string) => void;
}

export async function connect(
  connectionOptions: Cluster['connectionOptions'],
  namespace: string,
  dataConverter: DataConverter | undefined,
  connectTimeout: number,
): Promise<Cluster> {
  const { proxy, ...options } = connectionOptions;
  const route = routeOf(options.address, proxy);
  const retries = new Retries();
  const connection = await Connection.connect({
    ...options,
    address: route.address,
    connectTimeout,
    interceptors: [retries.interceptor],
    channelArgs: {
      ...route.channelArgs,
      // A page of a large history passes the default of 4 MB.
      'grpc.max_receive_message_length': 128 * 2 ** 20,
      'grpc.max_reconnect_backoff_ms': 2000,
    },
  });
  const client = new Client({ connection, namespace, dataConverter });
  return {
    client,
    namespace,
    connectionOptions,
    dataConverter,
    close: () => retries.end().then(() => connection.close()),
  };
}

/** Applies the given codec, or else the config's. */
export async function dataConverterFor({ codec, config }: ConnectOptions): Promise<DataConverter | undefined> {
  const chosen = codec ?? (await loadCodec(config));
  return chosen && { payloadCodecs: [chosen] };
}

async function loadCodec({ codec, folder }: Config): Promise<PayloadCodec | undefined> {
  if (codec === undefined) return undefined;
  const loaded = await import(pathToFileURL(resolve(folder, codec)).href).catch((error) => {
    throw new InputError(`The codec ${codec} cannot be loaded: ${messageOf(error)}. Fix it, or the "codec" setting.`);
  });
  if (typeof loaded.default?.encode === 'function' && typeof loaded.default.decode === 'function')
    return loaded.default;
  throw new InputError(`${codec} is no payload codec. Give it a default export with encode and decode methods.`);
}
