// The SDK's workflow thread. Unless it is debugged, it lacks the hook that takes a stack trace for every promise. The
// hook serves only the query `__stack_trace`, and errors keep their stacks.
import threads = require('node:worker_threads');
import shared = require('@temporalio/worker/lib/workflow/vm-shared');

if (!threads.workerData.isDebugged) Object.assign(shared.globalHandlers, { setPromiseHook() {} });
require('@temporalio/worker/lib/workflow/workflow-worker-thread');
