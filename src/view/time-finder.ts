import { Instant } from '../core/instant.js';
import type { Value } from '../core/value.js';
import { TIME_SOURCES } from '../functions/event-fields.js';
import type { KeyedSlots } from '../scan/locate.js';
import type { SlotReader } from '../scan/slot-reader.js';
import { SourceFinder } from './source-finder.js';

const IN_PREFIX = TIME_SOURCES.find(({ from }) => from === 'prefix');

const asInstant = (found: Value | Instant) => (found instanceof Instant ? found : null);

/** An instant lasts until the next time is read. */
export function timeInPrefix(prefix: Value): Instant | null {
  return typeof prefix === 'string' ? asInstant(IN_PREFIX?.read(prefix)) : null;
}

/** Reads `time()` from an event's own keys. */
export class TimeFinder {
  /** Of the time last found. */
  slot = 0;
  private readonly finder: SourceFinder;

  constructor(
    slots: KeyedSlots,
    private readonly reader: SlotReader,
  ) {
    this.finder = new SourceFinder(slots, TIME_SOURCES);
  }

  timeOf(record: number): Instant | null {
    const { finder } = this;
    for (let at = finder.next(record, 0); at !== 0; at = finder.next(record, at)) {
      const time = asInstant(finder.source.read(this.reader.time(finder.slot)));
      this.slot = finder.slot;
      if (time) return time;
    }
    return null;
  }
}
