import { causeText } from '../system/system-error.js';
import type { Chunks } from './chunks.js';
import { Framer, type FrameSettings } from './framer.js';
import type { Input, Piece } from './piece.js';
import { Bell } from './waiting.js';

/** Whole lines wait at most this long for more to fill their chunk. */
const LINGER_MS = 5;

export async function* streamPieces(input: Input, chunks: Chunks, settings: FrameSettings): AsyncGenerator<Piece> {
  const framer = new Framer(input, settings);
  const bell = new Bell();
  let timer: NodeJS.Timeout | undefined;
  let isDue = false;
  const startTimer = () =>
    setTimeout(() => {
      isDue = true;
      bell.ring();
    }, LINGER_MS);
  let failure: string | undefined;
  try {
    for (;;) {
      const next = chunks.next();
      if (next instanceof Promise) {
        let hasCome = false;
        const settle = () => {
          hasCome = true;
          bell.ring();
        };
        next.then(settle, settle);
        while (!hasCome) {
          if (!isDue) await bell.wait();
          if (!isDue) continue;
          [timer, isDue] = [undefined, false];
          framer.flush();
          yield* framer.take();
        }
      }
      let chunk: Buffer | undefined;
      try {
        chunk = await next;
      } catch (error) {
        failure = causeText(error);
      }
      if (!chunk) break;
      framer.push(chunk);
      timer ??= input.isLive ? startTimer() : undefined;
      yield* framer.take();
    }
    framer.end();
    yield* framer.take();
    if (failure) yield { kind: 'failure', input, message: failure };
  } finally {
    clearTimeout(timer);
  }
}
