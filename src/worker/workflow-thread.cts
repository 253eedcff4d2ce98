// The SDK's workflow thread, without its hook that takes a stack trace for every promise. The hook serves only the
// query `__stack_trace`, and errors keep their stacks.
import shared = require('@temporalio/worker/lib/workflow/vm-shared');

Object.assign(shared.globalHandlers, { setPromiseHook() {} });
require('@temporalio/worker/lib/workflow/workflow-worker-thread');
