import type { TracerProvider } from '@opentelemetry/api';
import type { TracerProvider as OwnProvider } from '@opentelemetry/sdk-trace';
import { messageOf } from '../../core/errors.js';
import type { Environment } from '../../files/folders.js';
import { hasGlobalProvider, tracesUrl } from './settings.js';

/** Where spans go. A client's jobs share one, so that none of them waits for the collector at its end. */
export class SpanExport {
  private own?: Promise<OwnProvider>;
  private hasWarned = false;
  /** A worker that is not ours never calls `close`. */
  private readonly closeAtExit = (): void => void this.close();

  constructor(
    private readonly env: Environment,
    private readonly log?: (line: string) => void,
  ) {}

  /** The program's provider goes first, since it reads the same variables. Undefined if tracing is off. */
  provider(): Promise<TracerProvider> | undefined {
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

  warn(error: unknown): void {
    if (!this.hasWarned) this.log?.(`warning: Traces are not sent. ${messageOf(error)}`);
    this.hasWarned = true;
  }

  /** Sends the spans that are left. A program's own provider is the program's to flush. */
  async close(): Promise<void> {
    process.off('beforeExit', this.closeAtExit);
    // A failure has been reported already.
    await this.own?.then((provider) => provider.shutdown()).catch(() => {});
  }
}
