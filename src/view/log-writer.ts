// Finds the time, level and message of a scanned row, and has the kernel write it as a log line.

import { SPACE } from '../core/ascii.js';
import { DAY_MS } from '../core/calendar.js';
import { formatInstant, type Instant, isInTimeRange } from '../core/instant.js';
import type { LogStyle } from '../core/log-style.js';
import { flatName } from '../core/path.js';
import { currentZones } from '../core/query-zones.js';
import { SEVERITIES } from '../core/severity.js';
import type { Value } from '../core/value.js';
import {
  LINE_CARRIED,
  LINE_CLOCK,
  LINE_DATE,
  LINE_FIELD_GAP,
  LINE_HAS_COLOUR,
  LINE_LABEL,
  LINE_LABEL_LENGTH,
  LINE_LEVEL_VALUE,
  LINE_MESSAGE,
  LINE_MESSAGE_VALUE,
  LINE_TERMS,
  LINE_TIME_VALUE,
  LINE_WORDS,
} from '../kernel/view/layout.js';
import type { NamedFields } from '../plan/expression.js';
import { ByteBuffer } from '../scan/byte-buffer.js';
import type { Heap } from '../scan/heap.js';
import type { KeyedSlots } from '../scan/locate.js';
import type { SlotReader } from '../scan/slot-reader.js';
import { carriedFields } from './carried-fields.js';
import {
  type FieldFinder,
  type FoundLevel,
  levelFinder,
  messageFinder,
  timeFinder,
  timeInPrefix,
} from './field-finder.js';
import { FIELD_MARK, JSON_MARK, painted } from './log-style.js';
import { Margins } from './margin.js';

const LEVEL_COLOURS = {
  trace: '2',
  debug: '35',
  info: '32',
  notice: '36',
  warn: '1;33',
  error: '1;31',
  fatal: '1;7;31',
};
const LEVEL_WIDTH = 'ERROR'.length;
const DATE_LENGTH = 'yyyy-MM-dd'.length;

/**
 * The texts to highlight, as the table that the kernel's `highlightFrom` takes. The kernel ignores only the case of
 * ASCII letters, so other letters are listed in each case.
 */
function termTable(texts: readonly string[]): Buffer {
  const variants = texts.flatMap((text) => {
    const lower = text.toLowerCase();
    return [text, lower, text.toUpperCase(), lower.replace(/^./u, (first) => first.toUpperCase())];
  });
  const terms = [...new Set(variants.map((text) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase())))]
    .filter((term) => /^\P{Cc}+$/u.test(term))
    .sort((a, b) => b.length - a.length);
  const starts = Buffer.alloc(256);
  for (const term of terms) for (const form of [term, term.toUpperCase()]) starts[Buffer.from(form)[0]] = 1;
  return Buffer.concat([starts, Buffer.from(`${terms.join('\0')}\0\0`)]);
}

/** Writes rows as log lines. It must be made before the first scan, because it adds its paths to the scan's slots. */
export class LogWriter {
  private readonly heap: Heap;
  private readonly times: FieldFinder<Instant>;
  private readonly levels: FieldFinder<FoundLevel>;
  private readonly messages: FieldFinder<string | true>;
  private readonly margins: Margins;
  private readonly scratch: ByteBuffer;
  private readonly labels: readonly { address: number; length: number }[];
  /** The index of the line's first word. */
  private readonly line: number;
  private day = Number.NaN;

  constructor(
    tree: KeyedSlots,
    private readonly reader: SlotReader,
    private readonly style: LogStyle,
    named?: NamedFields,
  ) {
    const { heap } = tree;
    this.heap = heap;
    this.times = timeFinder(tree, reader, named);
    this.levels = levelFinder(tree, reader, named);
    this.messages = messageFinder(tree, reader, named);
    this.margins = new Margins(heap, style);
    this.scratch = new ByteBuffer(heap);
    this.labels = SEVERITIES.map((name) => {
      const label =
        painted(name.toUpperCase(), LEVEL_COLOURS[name], style) + ' '.repeat(Math.max(0, LEVEL_WIDTH - name.length));
      return { address: heap.store(Buffer.from(label)), length: label.length };
    });
    const terms = style.hasColour && style.searched.length > 0 ? heap.store(termTable(style.searched)) : 0;
    const date = heap.kernel.allocate(DATE_LENGTH);
    this.line = heap.kernel.allocateZeroed(4 * LINE_WORDS) >> 2;
    heap.words[this.line + LINE_HAS_COLOUR] = Number(style.hasColour);
    heap.words[this.line + LINE_TERMS] = terms;
    heap.words[this.line + LINE_DATE] = date;
    heap.words[this.line + LINE_FIELD_GAP] = style.wraps ? FIELD_MARK : SPACE;
  }

  /** `file` and `prefix` are those of the event that the row was made from, where they are known. */
  write(record: number, out: ByteBuffer, file: Value = null, prefix: Value = null): void {
    const { heap } = this;
    const level = this.noteLevel(record);
    const hasMessage = this.noteMessage(record, level);
    if (file || prefix) this.margins.write(out, file, prefix);
    if (!level && !hasMessage && this.style.keepsJson) {
      out.appendByte(JSON_MARK);
      heap.kernel.appendLine(out.address, record);
      return;
    }
    this.noteTime(record, prefix);
    heap.kernel.appendLogLine(out.address, this.line << 2, heap.startOf(record));
  }

  private noteTime(record: number, prefix: Value): void {
    const { times, heap, line } = this;
    const own = times.find(record);
    const time = own ?? timeInPrefix(prefix);
    const wall = time ? time.ms + currentZones().zone(time.ms) : Number.NaN;
    const isShown = isInTimeRange(wall);
    const day = Math.floor(wall / DAY_MS);
    if (isShown && day !== this.day) {
      heap.bytes.write(formatInstant(wall), heap.words[line + LINE_DATE], DATE_LENGTH, 'latin1');
      this.day = day;
    }
    heap.words[line + LINE_CLOCK] = isShown ? wall - day * DAY_MS : -1;
    heap.words[line + LINE_TIME_VALUE] = isShown && own ? heap.startOf(times.slot) : 0;
  }

  /** Gives the level's name. */
  private noteLevel(record: number): string | undefined {
    const { levels, heap, line } = this;
    const level = levels.find(record);
    heap.words[line + LINE_LABEL] = level ? this.labels[level.rank].address : 0;
    heap.words[line + LINE_LABEL_LENGTH] = level ? this.labels[level.rank].length : 0;
    heap.words[line + LINE_LEVEL_VALUE] = level?.saysAll ? heap.startOf(levels.slot) : 0;
    return level ? SEVERITIES[level.rank] : undefined;
  }

  private noteMessage(record: number, level: string | undefined): boolean {
    const { messages, heap, line } = this;
    const found = messages.find(record);
    // An access log's `text` would only repeat its fields.
    const message = found !== null && messages.slot && heap.isEntryText(record, messages.slot) ? null : found;
    const value = message === null ? 0 : heap.startOf(messages.slot);
    const isDecoded = typeof message === 'string';
    const carried =
      isDecoded && messages.candidate?.isCarried
        ? carriedFields(this.reader.value(messages.slot), message, level)
        : undefined;
    const text = isDecoded ? this.stored(message, carried) : value;
    const shownValue = !isDecoded || carried !== undefined || this.isWhollyDecoded() ? value : 0;
    heap.words[line + LINE_CARRIED] = carried === undefined ? 0 : this.scratch.start;
    heap.words[line + LINE_MESSAGE] = message === true && this.repeatsFields(record) ? 0 : text;
    heap.words[line + LINE_MESSAGE_VALUE] = shownValue;
    return message !== null;
  }

  /** Whether the message is only the line that the fields were parsed from, as in an access log. */
  private repeatsFields(record: number): boolean {
    const { heap } = this;
    const { slot, candidate } = this.messages;
    const place = heap.startOf(slot) - heap.startOf(record);
    if (place >= 0 && place < heap.lengthOf(record)) return false;
    const from = candidate?.from ?? 'prefix';
    return from !== 'prefix' && flatName(from) === 'text' && !this.reader.text(slot, 'latin1').includes('\\n');
  }

  /** The address of the text as a JSON string, which lasts until the next call. `before` starts the scratch buffer. */
  private stored(text: string, before = ''): number {
    const { scratch } = this;
    scratch.truncate(0);
    scratch.appendText(before);
    const offset = scratch.length;
    scratch.appendJson(text);
    return scratch.start + offset;
  }

  /**
   * Whether the decoded message shows all of its field. That holds for a list of bytes or an object with one string,
   * but not for a list of texts or an object with more keys.
   */
  private isWhollyDecoded(): boolean {
    return /^(?:[^"]*|\{\s*"\w+"\s*:\s*"(?:[^"\\]|\\.){0,9999}"\s*\})$/.test(
      this.reader.text(this.messages.slot, 'latin1'),
    );
  }
}
