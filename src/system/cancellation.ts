// One task can run for minutes, as a join without an equality does, and meanwhile its thread hears no event. Loops that
// can be that long call `checkCancelled`, so that the prompt can still look for Ctrl-C.

const CHECK_MS = 50;

let check: (() => void) | undefined;
let checkedAt = 0;

/** While `work` runs, this thread's long loops call `throwIfCancelled` now and then. */
export async function withCancelCheck<T>(throwIfCancelled: () => void, work: () => Promise<T>): Promise<T> {
  [check, checkedAt] = [throwIfCancelled, performance.now()];
  try {
    return await work();
  } finally {
    check = undefined;
  }
}

export function checkCancelled(): void {
  if (!check || performance.now() - checkedAt < CHECK_MS) return;
  checkedAt = performance.now();
  check();
}
