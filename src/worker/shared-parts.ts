import { SharedEndpoints } from '../activities/shared-endpoints.js';
import { SpanExport } from '../activities/traces/span-export.js';
import type { Environment } from '../files/folders.js';
import { SharedConnection } from './connection.js';
import { WorkflowThreads } from './workflow-threads.js';

/** What is costly to start, or must be one for all: a client's jobs each poll their own queue, and share these. */
export class SharedParts {
  readonly threads = new WorkflowThreads();
  readonly endpoints = new SharedEndpoints();
  readonly connection = new SharedConnection();
  readonly spans: SpanExport;

  constructor(env: Environment, log?: (line: string) => void) {
    this.spans = new SpanExport(env, log);
  }

  /** Call it once the workers have stopped. */
  async close(): Promise<void> {
    await Promise.all([this.threads.close(), this.spans.close()]);
  }
}
