import { SharedEndpoints } from '../activities/shared-endpoints.js';
import { SharedConnection } from './connection.js';
import { WorkflowThreads } from './workflow-threads.js';

/** What is costly to start, or must be one for all: a client's jobs each poll their own queue, and share these. */
export class SharedParts {
  readonly threads = new WorkflowThreads();
  readonly endpoints = new SharedEndpoints();
  readonly connection = new SharedConnection();

  /** Call it once the workers have stopped. */
  close(): Promise<void> {
    return this.threads.close();
  }
}
