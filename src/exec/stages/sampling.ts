import type { Test } from '../../compile/scope.js';
import { stickyHash, stickyText } from '../../functions/sticky.js';
import type { Sample } from '../../plan/stages.js';
import type { Source } from '../context.js';
import type { Site } from '../site.js';

function mixed(hash: number, word: number): number {
  let bits = Math.imul(hash ^ word, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}

export function sampler(sample: Sample, { context, access }: Site, source: () => Source): Test<number> {
  switch (sample.kind) {
    // The choice hangs on where the event stands in its input, not on which thread reads it.
    case 'random': {
      const { seed } = context.settings;
      const start = mixed(mixed(1, seed | 0), Math.floor(seed / 2 ** 32));
      const bound = (sample.threshold / sample.factor) * 2 ** 32;
      return (record) => {
        const { index, offsetShift } = source();
        const offset = context.heap.startOf(record) + offsetShift;
        return mixed(mixed(start + index, Math.floor(offset / 2 ** 32)), offset | 0) >>> 0 < bound;
      };
    }
    case 'sticky': {
      const { threshold, factor, salt } = sample;
      if (threshold >= factor) return () => true;
      const keys = sample.keys.map((key) => access.read(key));
      return (record) => {
        let text = '';
        for (const key of keys) text += stickyText(key(record));
        return text !== '' && Math.abs(stickyHash(text + salt)) % factor < threshold;
      };
    }
    case 'rate': {
      let secondEnds = -Infinity;
      let passed = 0;
      return () => {
        if (context.time >= secondEnds) [secondEnds, passed] = [context.time + 1000, 0];
        return ++passed <= sample.perSecond;
      };
    }
  }
}
