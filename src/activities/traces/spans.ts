// Writes spans that have ended. Their ids follow from the trace's, so the workers of one run need share nothing.
import {
  type Attributes,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  TraceFlags,
  type TracerProvider,
  trace,
} from '@opentelemetry/api';

const SCOPE = 'autoreason';

export interface EndedSpan {
  traceId: string;
  name: string;
  attributes: Attributes;
  startTime: Date;
  endTime: Date;
}

export function globalProvider(): TracerProvider {
  return trace.getTracerProvider();
}

export function writeCallSpan(provider: TracerProvider, ended: EndedSpan): void {
  const { traceId, name, attributes, startTime } = ended;
  const root = { ...rootIds(traceId), traceFlags: TraceFlags.SAMPLED, isRemote: true };
  const options = { kind: SpanKind.CLIENT, attributes, startTime };
  end(provider.getTracer(SCOPE).startSpan(name, options, trace.setSpanContext(ROOT_CONTEXT, root)), ended);
}

export function writeRootSpan(provider: TracerProvider, ended: EndedSpan): void {
  const { traceId, name, attributes, startTime } = ended;
  const span = provider.getTracer(SCOPE).startSpan(name, { attributes, startTime }, ROOT_CONTEXT);
  // The calls' spans name these ids already. The API cannot choose a span's ids, but the SDK exports this very object.
  if (span.isRecording()) Object.assign(span.spanContext(), rootIds(traceId));
  end(span, ended);
}

function rootIds(traceId: string): { traceId: string; spanId: string } {
  return { traceId, spanId: traceId.slice(16) };
}

function end(span: Span, { attributes, endTime }: EndedSpan): void {
  if (attributes['error.type']) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end(endTime);
}
