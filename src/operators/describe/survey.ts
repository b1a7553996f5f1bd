// Drives the kernel's count of every value under its path, which `--describe` and `--contrast` share.

import type { Batch } from '../../batch/batch.js';
import type { Layout } from '../../batch/layout.js';
import { QUOTE } from '../../core/ascii.js';
import { spelledDuration } from '../../core/duration.js';
import { Instant } from '../../core/instant.js';
import { canonicalJson, parseJson } from '../../core/json.js';
import { keyPath, type Path } from '../../core/path.js';
import * as K from '../../kernel/fields/layout.js';
import { KeysInUse } from '../../view/field-finder.js';
import { POSITIONS_A_TASK, type Range, widen } from './field-facts.js';

export interface SurveyLimits {
  readonly fields: number;
  /** Of one object. Its further keys are counted together as `[*]`. */
  readonly keys: number;
  readonly valueBytes: number;
}

/** One field's counts in the kernel's memory. */
export class SurveyedField {
  constructor(
    private readonly input: Layout,
    private readonly address: number,
    readonly path: Path,
    /** How many of its numbers are the milliseconds of a duration. Only a contrast reads durations. */
    readonly durations: number,
  ) {}

  double(offset: number): number {
    return this.input.heap.view.getFloat64(this.address + offset, true);
  }

  pair(offset: number): [number, number] {
    return [this.double(offset), this.double(offset + 8)];
  }

  word(offset: number): number {
    return this.input.heap.view.getUint32(this.address + offset, true);
  }

  has(flag: number): boolean {
    return (this.word(K.FIELD_FLAGS) & flag) !== 0;
  }

  /** The addresses of the cells in use in its table of values. */
  cells(): number[] {
    const { view } = this.input.heap;
    const first = this.word(K.FIELD_VALUES);
    const cells: number[] = [];
    for (let i = this.word(K.FIELD_VALUE_MASK); i >= 0; i--)
      if (view.getUint32(first + i * K.VALUE_CELL_BYTES + 4, true) !== 0) cells.push(first + i * K.VALUE_CELL_BYTES);
    return cells;
  }

  /** The canonical JSON of a cell's value and the position of its first appearance, if the kernel kept them. */
  valueIn(cell: number): { text: string; position: number } | undefined {
    const { view, bytes } = this.input.heap;
    const at = view.getUint32(cell + K.VALUE_TEXT, true);
    if (at === 0) return undefined;
    const spelling = bytes.utf8Slice(at + K.TEXT_BYTES, at + K.TEXT_BYTES + view.getUint32(at + K.TEXT_LENGTH, true));
    return { text: canonicalJson(parseJson(spelling)), position: view.getFloat64(at, true) };
  }
}

export class Survey {
  readonly keysInUse: KeysInUse;
  /** By the field's number. It is empty until the survey starts. */
  private paths: Path[] = [];
  /** Undefined stands for keys that found no room. */
  private readonly outerKeys = new Set<string | undefined>();
  /** The ranges of the numbers that the kernel could not read, by the address of the range that they belong in. */
  private readonly exactRanges = new Map<number, Range>();
  /** By the field's address. */
  private readonly durations = new Map<number, number>();

  constructor(
    private readonly input: Layout,
    private readonly limits: SurveyLimits,
    private readonly isContrast: boolean,
  ) {
    this.keysInUse = new KeysInUse(
      { heap: input.heap, offsetOf: (keys) => input.offsetOf({ kind: 'field', path: keyPath(...keys) }) ?? 0 },
      input.reader,
      input.context.settings.named,
    );
  }

  /** Counts each event on the side that `sideOf` gives it: 0 for a match, and 1 for any other. */
  add({ records, count, task }: Batch, sideOf: (record: number) => number): void {
    const { heap } = this.input;
    const { fields, keys, valueBytes } = this.limits;
    if (this.paths.length === 0) heap.kernel.startSurvey(Number(this.isContrast), fields, keys, valueBytes);
    heap.kernel.advanceSurvey(task.number * POSITIONS_A_TASK);
    for (let i = 0; i < count; i++) {
      const record = heap.words[(records >> 2) + i];
      const deferred = heap.kernel.surveyEvent(record, sideOf(record));
      for (let j = 0; j < deferred; j++) this.read(heap.kernel.deferredValues() + j * K.DEFERRED_BYTES);
    }
    this.meetFields();
    for (let i = 0; i < count; i++) this.keysInUse.look(heap.words[(records >> 2) + i]);
  }

  /** Reads the paths of the fields that the kernel has added. */
  private meetFields(): void {
    const { heap } = this.input;
    const { paths, outerKeys } = this;
    const known = outerKeys.size;
    for (let number = paths.length; number < heap.kernel.fieldCount(); number++) {
      const [parent, label, length] = [K.FIELD_PARENT, K.FIELD_LABEL, K.FIELD_LABEL_LENGTH].map(
        (offset) => heap.words[(heap.kernel.fieldAt(number) + offset) >> 2],
      );
      const key = length > 0 ? String(parseJson(heap.bytes.utf8Slice(label, label + length))) : undefined;
      paths.push(number === 0 ? [] : [...paths[parent], key === undefined ? { kind: 'each' } : { kind: 'key', key }]);
      if (number > 0 && parent === 0) outerKeys.add(key);
    }
    if (outerKeys.size > known) this.keysInUse.expect((key) => outerKeys.has(key) || outerKeys.has(undefined));
  }

  private read(slot: number): void {
    const { words } = this.input.heap;
    const field = words[(slot + K.DEFERRED_FIELD) >> 2];
    const reading = words[(slot + K.DEFERRED_READING) >> 2];
    if (reading === K.AS_DURATION) {
      this.readDuration(field, slot);
      return;
    }
    const isTime = reading === K.AS_TIME;
    if (isTime ? this.readTime(field, slot) : this.readNumber(field, slot)) return;
    this.input.heap.words[(field + K.FIELD_FLAGS) >> 2] |= isTime ? K.HAS_OTHER_THAN_TIMES : K.HAS_OTHER_THAN_NUMBERS;
  }

  private readTime(field: number, slot: number): boolean {
    const instant = this.input.reader.time(slot);
    if (!(instant instanceof Instant)) return false;
    this.increment(field + K.FIELD_TIMES);
    this.include(field + K.FIELD_TIME_RANGE, instant.ms);
    return true;
  }

  private readDuration(field: number, slot: number): void {
    const ms = spelledDuration(String(this.input.reader.value(slot)));
    if (ms === null) return;
    this.durations.set(field, (this.durations.get(field) ?? 0) + 1);
    this.input.heap.kernel.addSurveyedNumber(field, ms);
  }

  /** Returns false for a string that spells no number. */
  private readNumber(field: number, slot: number): boolean {
    const { heap, reader } = this.input;
    const isString = heap.bytes[heap.startOf(slot)] === QUOTE;
    const double = reader.double(slot);
    const number = !isString && Number.isNaN(double) ? reader.value(slot) : double;
    if (typeof number !== 'bigint' && (typeof number !== 'number' || Number.isNaN(number))) return !isString;
    if (isString) this.increment(field + K.FIELD_SPELLED_NUMBERS);
    this.include(field + (isString ? K.FIELD_SPELLED_RANGE : K.FIELD_NUMBER_RANGE), number);
    if (this.isContrast && Number.isFinite(Number(number))) heap.kernel.addSurveyedNumber(field, Number(number));
    return true;
  }

  private increment(address: number): void {
    const { view } = this.input.heap;
    view.setFloat64(address, view.getFloat64(address, true) + 1, true);
  }

  private include(address: number, number: Range[0]): void {
    const range = this.exactRanges.get(address);
    if (!range) this.exactRanges.set(address, [number, number]);
    else if (number < range[0]) range[0] = number;
    else if (number > range[1]) range[1] = number;
  }

  /**
   * Ends the survey, and gives what `take` makes of each field. Parents come before their children, and the event
   * itself is first.
   */
  finish<Facts>(take: (field: SurveyedField, rangeAt: (offset: number) => Range) => Facts): Facts[] {
    this.input.heap.kernel.settleSurvey();
    const taken = this.paths.map((path, number) => {
      const address = this.input.heap.kernel.fieldAt(number);
      const field = new SurveyedField(this.input, address, path, this.durations.get(address) ?? 0);
      return take(field, (offset) => {
        const range: Range = field.pair(offset);
        widen(range, this.exactRanges.get(address + offset) ?? range);
        return range;
      });
    });
    this.paths = [];
    this.exactRanges.clear();
    this.durations.clear();
    return taken;
  }
}
