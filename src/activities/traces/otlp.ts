// A tracer provider of the worker's own, for a program that has registered none.
import { parseKeyPairsIntoRecord } from '@opentelemetry/core';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import { BatchSpanProcessor, type SpanExporter, TracerProvider } from '@opentelemetry/sdk-trace';
import { messageOf, SetupError } from '../../core/errors.js';
import type { Environment } from '../../files/folders.js';
import { exporterSetting } from './settings.js';

/** Half the standard's default, since a command waits this long at its end for a collector that is down. */
const DEFAULT_TIMEOUT_MS = 5000;
/** The batch tier delivers the answers of up to 10,000 rows at once. */
const MOST_QUEUED_SPANS = 32_768;

export async function otlpProvider(
  url: string,
  env: Environment,
  onFailure: (error: Error) => void,
): Promise<TracerProvider> {
  const sender = await exporterTo(url, env);
  // The SDK reports a failure only to its own log, which is off.
  const exporter: SpanExporter = {
    export: (spans, done) =>
      sender.export(spans, (result) => {
        const cause = `The collector at ${new URL(url).host} did not take them (${messageOf(result.error)}).`;
        if (result.error) onFailure(new SetupError(`${cause} Check that it runs, and takes OTLP over HTTP.`));
        done(result);
      }),
    shutdown: () => sender.shutdown(),
  };
  const attributes = {
    'service.name': 'autoreason',
    ...parseKeyPairsIntoRecord(env.OTEL_RESOURCE_ATTRIBUTES),
    ...(env.OTEL_SERVICE_NAME && { 'service.name': env.OTEL_SERVICE_NAME }),
  };
  return new TracerProvider({
    resource: defaultResource().merge(resourceFromAttributes(attributes)),
    spanProcessors: [new BatchSpanProcessor({ exporter, maxQueueSize: MOST_QUEUED_SPANS })],
  });
}

async function exporterTo(url: string, env: Environment): Promise<SpanExporter> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new SetupError('OTEL_EXPORTER_OTLP_ENDPOINT is no HTTP address. Give one such as http://localhost:4318.');
  const protocol = exporterSetting(env, 'PROTOCOL') ?? 'http/protobuf';
  if (protocol !== 'http/protobuf' && protocol !== 'http/json') {
    throw new SetupError(
      `The protocol ${protocol} is not supported. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to http/protobuf or http/json, and use the collector's HTTP port.`,
    );
  }
  const { OTLPTraceExporter } = await (protocol === 'http/json'
    ? import('@opentelemetry/exporter-trace-otlp-http')
    : import('@opentelemetry/exporter-trace-otlp-proto'));
  return new OTLPTraceExporter({
    url,
    headers: parseKeyPairsIntoRecord(exporterSetting(env, 'HEADERS')),
    timeoutMillis: Number(exporterSetting(env, 'TIMEOUT')) || DEFAULT_TIMEOUT_MS,
    // At its close the SDK sends the whole queue at once, and the exporter drops what is past this many requests.
    concurrencyLimit: 100,
  });
}
