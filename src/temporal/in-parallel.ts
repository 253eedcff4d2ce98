const REQUESTS_AT_ONCE = 8;

/** Runs `work` for each item, a few at a time, so that a large batch does not flood the server. */
export async function inParallel<Item>(items: Item[], work: (item: Item) => Promise<unknown>): Promise<void> {
  const queue = items.values();
  const drain = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: REQUESTS_AT_ONCE }, drain));
}
