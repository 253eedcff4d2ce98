# Hands a call straight back to the worker that scheduled it, which saves a trip through the queue.
system.enableActivityEagerExecution:
  - value: true
