const LONG_MS = 2 ** 30;

/** Ends the run of an iterator that was dropped half-way, which frees its threads and files. */
const dropped = new FinalizationRegistry<() => void>((stop) => stop());

/** A run's threads and timers do not hold the process open. This does, but only while an item is awaited. */
export async function* holdingProcess<Item>(items: AsyncGenerator<Item>): AsyncGenerator<Item> {
  const timer = setInterval(() => {}, LONG_MS);
  // Only this generator refers to it, so the two are collected together.
  const token = {};
  dropped.register(token, stopper(items, timer), token);
  try {
    for await (const item of items) {
      timer.unref();
      try {
        yield item;
      } finally {
        timer.ref();
      }
    }
  } finally {
    dropped.unregister(token);
    clearInterval(timer);
  }
}

function stopper(items: AsyncGenerator<unknown>, timer: NodeJS.Timeout): () => void {
  return () => {
    clearInterval(timer);
    items.return(undefined).catch(() => {});
  };
}
