import type { TracerProvider } from '@opentelemetry/api';
import type { TracerProvider as OwnProvider } from '@opentelemetry/sdk-trace';
import { Context } from '@temporalio/activity';
import { locateModel, type Providers } from '../../config/providers.js';
import { messageOf } from '../../core/errors.js';
import type { Header } from '../../core/job/batch.js';
import { isFinished } from '../../core/job/record.js';
import type { Environment } from '../../files/folders.js';
import type { EndedCall } from '../ended-call.js';
import { callAttributes, runAttributes, textAttributes } from './attributes.js';
import { capturesText, hasGlobalProvider, tracesUrl } from './settings.js';
import { type RunAddress, TraceStarts } from './trace-starts.js';

/**
 * Reports a worker's calls and runs to OpenTelemetry. A span is written in the background once its work has ended, so
 * tracing never delays or fails a call. Nothing of OpenTelemetry is loaded while tracing is off.
 */
export class Traces {
  private readonly starts = new TraceStarts();
  private readonly writing = new Set<Promise<void>>();
  private own?: Promise<OwnProvider>;
  private hasWarned = false;
  /** A worker that is not ours never calls `close`. */
  private readonly closeAtExit = (): void => void this.close();

  constructor(
    private readonly env: Environment,
    private readonly providers: Providers,
    private readonly log?: (line: string) => void,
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

  /** Sends the spans that are left. A program's own provider is the program's to flush. */
  async close(): Promise<void> {
    await Promise.all(this.writing);
    process.off('beforeExit', this.closeAtExit);
    // A failure has been reported already.
    await this.own?.then((provider) => provider.shutdown()).catch(() => {});
  }

  private write(work: (provider: TracerProvider) => Promise<void>): void {
    const written: Promise<void> | undefined = this.provider()
      ?.then(work)
      .catch((error) => this.warn(error))
      .finally(() => written && this.writing.delete(written));
    if (written) this.writing.add(written);
  }

  /** The program's provider goes first, since it reads the same variables. Undefined if tracing is off. */
  private provider(): Promise<TracerProvider> | undefined {
    if (hasGlobalProvider()) return import('./spans.js').then(({ globalProvider }) => globalProvider());
    const url = tracesUrl(this.env);
    if (url && !this.own) {
      this.own = import('./otlp.js').then(({ otlpProvider }) =>
        otlpProvider(url, this.env, (error) => this.warn(error)),
      );
      process.once('beforeExit', this.closeAtExit);
    }
    return this.own;
  }

  private warn(error: unknown): void {
    if (!this.hasWarned) this.log?.(`warning: Traces are not sent. ${messageOf(error)}`);
    this.hasWarned = true;
  }
}
