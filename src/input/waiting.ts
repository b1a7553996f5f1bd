/** Wakes one waiter. Unlike Promise.race, it leaves nothing behind on a promise that stays pending. */
export class Bell {
  private wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.wake?.();
    this.wake = undefined;
  };

  wait(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }
}

/** The items of several endless sources, each as it comes. */
export async function* interleave<Item>(sources: readonly AsyncIterator<Item>[]): AsyncGenerator<Item> {
  const bell = new Bell();
  const ready: { source: AsyncIterator<Item>; result: Promise<IteratorResult<Item>> }[] = [];
  const pull = (source: AsyncIterator<Item>) => {
    const result = source.next();
    const settle = () => {
      ready.push({ source, result });
      bell.ring();
    };
    result.then(settle, settle);
  };
  sources.forEach(pull);
  for (let running = sources.length; running > 0; ) {
    const first = ready.shift();
    const result = await (first ? first.result : bell.wait());
    if (!first || !result) continue;
    if (result.done) running--;
    else {
      yield result.value;
      pull(first.source);
    }
  }
}
