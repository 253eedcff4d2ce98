import type { Command } from 'commander';
import { advise } from './advise.js';
import { apply } from './apply.js';
import { batch } from './batch.js';
import { compare } from './compare.js';
import { debug } from './debug.js';
import { accept, reject, sendBack, undo } from './decide.js';
import { doctor } from './doctor.js';
import { exportJob } from './export.js';
import { init } from './init.js';
import { list } from './list.js';
import { mcp } from './mcp.js';
import { prune } from './prune.js';
import { queue } from './queue.js';
import { reason } from './reason.js';
import { report } from './report.js';
import { review } from './review.js';
import { run } from './run.js';
import { server, ui } from './server.js';
import { show } from './show.js';
import { spend } from './spend.js';
import { extend, guide, pause, resume, stop } from './steer.js';
import { watch } from './watch.js';
import { worker } from './worker.js';

/** In the order of --help. Each loads heavy modules only in its action, so that --help starts quickly. */
export const COMMANDS: ((program: Command) => void)[] = [
  run,
  batch,
  reason,
  debug,
  compare,
  advise,

  resume,
  pause,
  stop,
  extend,
  guide,

  review,
  queue,
  accept,
  reject,
  sendBack,
  undo,
  apply,

  list,
  show,
  watch,
  report,
  exportJob,
  spend,

  worker,
  ui,
  mcp,
  server,
  doctor,
  init,
  prune,
];
