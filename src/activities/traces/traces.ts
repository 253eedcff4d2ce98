import type { TracerProvider } from '@opentelemetry/api';
import { Context } from '@temporalio/activity';
import { locateModel, type Providers } from '../../config/providers.js';
import type { Header } from '../../core/job/batch.js';
import { isFinished } from '../../core/job/record.js';
import type { Environment } from '../../files/folders.js';
import type { EndedCall } from '../ended-call.js';
import { callAttributes, runAttributes, textAttributes } from './attributes.js';
import { capturesText } from './settings.js';
import type { SpanExport } from './span-export.js';
import { type RunAddress, TraceStarts } from './trace-starts.js';

/**
 * Reports a worker's calls and runs to OpenTelemetry. A span is written in the background once its work has ended, so
 * tracing never delays or fails a call. Nothing of OpenTelemetry is loaded while tracing is off.
 */
export class Traces {
  private readonly starts = new TraceStarts();
  private readonly writing = new Set<Promise<void>>();

  constructor(
    private readonly env: Environment,
    private readonly providers: Providers,
    private readonly spans: SpanExport,
  ) {}

  /** `sentAt` is in milliseconds since 1970. */
  callEnded(run: RunAddress | undefined, call: EndedCall, sentAt: number): void {
    if (!run) return;
    const endTime = new Date();
    this.write(async (provider) => {
      const { traceId } = await this.starts.of(Context.current().client, run);
      const { model } = locateModel(call.request.model, this.providers);
      const attributes = {
        ...callAttributes(run.workflowId, model, call),
        ...(capturesText(this.env) && textAttributes(call)),
      };
      const { writeCallSpan } = await import('./spans.js');
      const name = `chat ${model}`.trim();
      writeCallSpan(provider, { traceId, name, attributes, startTime: new Date(sentAt), endTime });
    });
  }

  /** Writes the root span, if this is the end of a run. */
  checkpointSaved(header: Header): void {
    if (header.kind !== 'run' || !isFinished(header.status)) return;
    const endTime = new Date();
    this.write(async (provider) => {
      const { client, info } = Context.current();
      if (!info.workflowExecution) return;
      const { traceId, startTime = new Date(header.startedAt) } = await this.starts.of(client, info.workflowExecution);
      const { writeRootSpan } = await import('./spans.js');
      const name = `invoke_workflow ${header.strategy}`;
      writeRootSpan(provider, { traceId, name, attributes: runAttributes(header), startTime, endTime });
    });
  }

  async untilWritten(): Promise<void> {
    await Promise.all(this.writing);
  }

  private write(work: (provider: TracerProvider) => Promise<void>): void {
    const written: Promise<void> | undefined = this.spans
      .provider()
      ?.then(work)
      .catch((error) => this.spans.warn(error))
      .finally(() => written && this.writing.delete(written));
    if (written) this.writing.add(written);
  }
}
