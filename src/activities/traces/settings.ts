// Reads OpenTelemetry's standard variables. The SDK would read only this process's, and a worker may be given others.
import type { Environment } from '../../files/folders.js';

/** Where every copy of `@opentelemetry/api` keeps what a program has registered. To look here loads nothing. */
const GLOBAL_API = Symbol.for('opentelemetry.js.api.1');

export function hasGlobalProvider(): boolean {
  return Boolean((globalThis as { [GLOBAL_API]?: { trace?: unknown } })[GLOBAL_API]?.trace);
}

/** Where spans are to be sent. Undefined if nowhere. */
export function tracesUrl(env: Environment): string | undefined {
  if (isTrue(env.OTEL_SDK_DISABLED) || env.OTEL_TRACES_EXPORTER === 'none') return undefined;
  const base = env.OTEL_EXPORTER_OTLP_ENDPOINT;
  return env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || (base ? `${base.replace(/\/$/, '')}/v1/traces` : undefined);
}

/** The setting for traces, or else the one for all signals. */
export function exporterSetting(env: Environment, name: 'PROTOCOL' | 'HEADERS' | 'TIMEOUT'): string | undefined {
  return env[`OTEL_EXPORTER_OTLP_TRACES_${name}`] || env[`OTEL_EXPORTER_OTLP_${name}`] || undefined;
}

export function capturesText(env: Environment): boolean {
  return isTrue(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT);
}

function isTrue(value: string | undefined): boolean {
  return value?.trim().toLowerCase() === 'true';
}
