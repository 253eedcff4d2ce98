# Hands a call straight back to the worker that scheduled it, which saves a trip through the queue.
system.enableActivityEagerExecution:
  - value: true
# Batches that share a task queue take turns. Single runs go ahead of their rows without it, by priority.
matching.enableFairness:
  - value: true
# Tasks that were queued before fairness was turned on are still served.
matching.enableMigration:
  - value: true
