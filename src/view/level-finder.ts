import { SEVERITIES } from '../core/severity.js';
import type { Value } from '../core/value.js';
import { LEVEL_SOURCES } from '../functions/event-fields.js';
import { ASCII_STRING } from '../kernel/layout.js';
import type { KeyedSlots } from '../scan/locate.js';
import { withoutColour } from '../scan/prefix.js';
import type { SlotReader } from '../scan/slot-reader.js';
import { SourceFinder } from './source-finder.js';

const RANKS = new Map<unknown, number>(SEVERITIES.map((name, rank) => [name, rank]));
const MOST_SPELLINGS = 24;

/** Whether a level's name says all that the event's own value does, unlike `emerg`, `INFO+2` or 35. */
function saysAll(name: string, value: Value): boolean {
  if (typeof value === 'number') return value > 0 && value % 10 === 0;
  const word = withoutColour(String(value)).trim().toLowerCase();
  return /^[a-z]+$/.test(word) && word[0] === name[0] && (word.length <= 3 || word.startsWith(name));
}

interface Reading {
  /** The source, and the value's length and first and last bytes. */
  readonly place: number;
  readonly head: number;
  readonly tail: number;
  readonly rank: number;
  readonly saysAll: boolean;
}

/** Reads `severity()`. A log spells its levels in a few short ways, which are told apart by two words of their bytes. */
export class LevelFinder {
  /** The address of the value last read, if the level's name can stand in for it. */
  replaced = 0;
  private readonly finder: SourceFinder;
  private readonly known: Reading[] = [];

  constructor(
    private readonly tree: KeyedSlots,
    private readonly reader: SlotReader,
  ) {
    this.finder = new SourceFinder(tree, LEVEL_SOURCES);
  }

  /** Negative for an event without a level. */
  rankOf(record: number): number {
    const { finder } = this;
    this.replaced = 0;
    for (let at = finder.next(record, 0); at !== 0; at = finder.next(record, at)) {
      const { rank, saysAll } = this.readingOf(at, finder.slot);
      if (rank < 0) continue;
      if (saysAll) this.replaced = this.tree.heap.startOf(finder.slot);
      return rank;
    }
    return -1;
  }

  private readingOf(source: number, slot: number): Reading {
    const { known } = this;
    const { heap } = this.tree;
    const quotes = Number(heap.kindAt(slot) >= ASCII_STRING);
    const start = heap.startOf(slot) + quotes;
    const length = heap.lengthOf(slot) - 2 * quotes;
    const place = length > 0 && length <= 8 ? (source << 5) | (length << 1) | quotes : -1;
    const head = heap.view.getInt32(start, true) << (length < 4 ? 32 - 8 * length : 0);
    const tail = length > 4 ? heap.view.getInt32(start + length - 4, true) : 0;
    for (const reading of known)
      if (reading.head === head && reading.place === place && reading.tail === tail) return reading;
    const value = this.reader.value(slot);
    const rank = RANKS.get(this.finder.source.read(value)) ?? -1;
    const reading = { place, head, tail, rank, saysAll: rank >= 0 && saysAll(SEVERITIES[rank], value) };
    if (place >= 0 && known.length < MOST_SPELLINGS) known.push(reading);
    return reading;
  }
}
