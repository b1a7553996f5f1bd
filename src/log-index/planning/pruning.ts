// Tells, from what a block says of itself, that none of its events can add to a result. Every test here errs only
// toward reading: the filters still test the events of any block that is left.

import { toNumber } from '../../core/number.js';
import { isNull } from '../../core/value.js';
import type { StoredBlock } from '../../input/stored-blocks.js';
import { KIND_FLAGS } from '../../kernel/columns/layout.js';
import { NULL, NUMBER } from '../../kernel/layout.js';
import { type Expr, type Field, isEventField, partsOf } from '../../plan/expression.js';
import { needlesOf } from '../../plan/prefilter/needles.js';
import type { Predicate } from '../../plan/prefilter/predicate.js';
import type { KnownValues } from '../../watch/watch.js';
import type { BlockReader } from '../block-reader.js';
import type { Condition, IndexNeeds } from './needs.js';

const NUMBERS_OR_NULLS = (1 << NUMBER) | (1 << NULL);
/** Each n-gram that a block seems to hold costs a read, and a few are enough to tell. */
const MOST_GRAMS = 12;
const GRAM_BYTES = 8;
const LONGEST_NEEDLE_BYTES = 256;

export class Pruner {
  /** Whether a scan of the text would pass over some lines without showing them to its watch. */
  readonly hasTextNeedles: boolean;
  /** A block must hold, of each list, all the n-grams of one needle. */
  private readonly needles: readonly (readonly (readonly number[])[])[];
  private readonly fields = new Map<Field, { paths: readonly number[]; isWhole: boolean }>();

  /** `fields` are those that `valuesOf` may be asked about. */
  constructor(
    private readonly reader: BlockReader,
    private readonly needs: IndexNeeds,
    fields: readonly Field[],
  ) {
    const { predicate } = needs.source.scan;
    const lists = predicate ? needlesOf(predicate) : [];
    this.hasTextNeedles = lists.some((anyOf) => anyOf.every(({ bounds }) => !bounds));
    this.needles = lists
      .map((anyOf) => anyOf.map(({ text }) => this.gramsOf(text)))
      .filter((anyOf) => anyOf.every((grams) => grams.length > 0));
    for (const field of [...fields, ...(predicate ? fieldsOf(predicate) : [])])
      if (isEventField(field) && field.path.length > 0)
        this.fields.set(field, { paths: needs.paths.pathsOf(field), isWhole: needs.paths.isWhole(field) });
  }

  /** Whether an index could spare this scan anything. */
  get isUseful(): boolean {
    const { pipeline, conditions, source } = this.needs;
    const hasRange = Boolean(source.times?.since ?? source.times?.until);
    return !pipeline.needsText || conditions.length > 0 || hasRange || this.needles.length > 0;
  }

  /** The filter holds keys and values one by one, and a string may have had no quotes in its line. */
  private gramsOf(needle: string): number[] {
    const { heap } = this.reader;
    const bytes = Buffer.from(needle.replace(/^"|"$/g, '').trim()).subarray(0, LONGEST_NEEDLE_BYTES);
    const text = heap.store(bytes);
    const grams = heap.kernel.allocate(2 * GRAM_BYTES * bytes.length);
    const count = heap.kernel.copyGrams(text, text + bytes.length, grams);
    heap.kernel.release(text);
    return Array.from({ length: Math.min(count, MOST_GRAMS) }, (_, i) => grams + i * GRAM_BYTES);
  }

  /** Whether no line of the block, event or not, has the texts that a match needs. */
  lacksNeedles(): boolean {
    const { reader, needles } = this;
    if (needles.length === 0 || this.needs.paths.keys.some((_, path) => reader.mayBeInWrapper(path))) return false;
    const holds = (gram: number) => reader.mayHoldGram(gram);
    return needles.some((anyOf) => !anyOf.some((grams) => grams.every(holds)));
  }

  /** Tries the ranges of times and the levels. It seldom has to read anything. */
  isRuledOutBySummary(): boolean {
    const { block, hasTimes } = this.reader.current;
    return block.events === 0 || (hasTimes && this.needs.conditions.some((one) => this.excludes(one, block)));
  }

  private excludes({ levels, range }: Condition, { levels: present, times }: StoredBlock): boolean {
    if (levels !== undefined) return (levels & present) === 0;
    if (!range || (range.paths && !this.areTimes(range.paths))) return false;
    return !times || times.latest < range.from || times.earliest > range.to;
  }

  /** Whether every value under these paths is the time of its event. */
  areTimes(paths: readonly number[]): boolean {
    const { block, hasTimes } = this.reader.current;
    const { names } = this.needs.paths;
    const own = hasTimes ? block.times?.paths : undefined;
    if (!own || !paths.some((path) => own.includes(names[path]))) return false;
    return paths.every((path) => own.includes(names[path]) || this.reader.entryOf(path) === 'absent');
  }

  /**
   * Whether all the block's events lie within `--since` and `--until`, or none does. An event without a time has that
   * of the one before it, which for the first events is `carried`, or NaN if that is unknown. Further events, which
   * the build took for bad lines, may come first.
   */
  placeInRange(carried: number, hasFurtherEvents: boolean): boolean | undefined {
    const { times } = this.reader.current.block;
    const { since, until } = this.needs.source.times ?? {};
    const own = times ? [times.earliest, times.latest] : [];
    const all = times?.startsWithTime && !hasFurtherEvents ? own : [...own, carried];
    const from = Math.min(...all);
    const to = Math.max(...all);
    if ((since && to < since.ms) || (until && from > until.ms)) return false;
    return (!since || from > since.ms) && (!until || to < until.ms) ? true : undefined;
  }

  isRuledOutByDirectory(): boolean {
    const { predicate } = this.needs.source.scan;
    return predicate !== undefined && !this.mayHold(predicate);
  }

  private mayHold(predicate: Predicate): boolean {
    if ('operands' in predicate) {
      const mayHold = (operand: Predicate) => this.mayHold(operand);
      return predicate.kind === 'and' ? predicate.operands.every(mayHold) : predicate.operands.some(mayHold);
    }
    if (!('field' in predicate) || !predicate.field) return true;
    if (predicate.kind === 'in' && predicate.values.some(isNull)) return true;
    const numbers = this.numbersOf(predicate.field);
    if (numbers === 'none') return false;
    if (!numbers) return true;
    const { least, greatest } = numbers;
    if (predicate.kind === 'in')
      return predicate.values.some((value) => {
        const number = toNumber(value);
        return number === null ? typeof value !== 'string' : number >= least && number <= greatest;
      });
    if (predicate.kind !== 'compare' || predicate.reading !== 'number') return true;
    const bound = toNumber(predicate.value);
    if (bound === null) return true;
    const { operator } = predicate;
    return operator[0] === '>'
      ? greatest > bound || (operator === '>=' && greatest >= bound)
      : least < bound || (operator === '<=' && least <= bound);
  }

  /** The range of a field that holds nothing but plain numbers and nulls, or 'none' if no event has the field. */
  private numbersOf(field: Field): { least: number; greatest: number } | 'none' | undefined {
    const known = this.fields.get(field);
    if (!known) return undefined;
    let isAbsent = true;
    let least = Infinity;
    let greatest = -Infinity;
    for (const path of known.paths) {
      const entry = this.reader.entryOf(path);
      if (entry === 'absent') continue;
      if (entry === 'unknown' || !known.isWhole || entry.flags & KIND_FLAGS & ~NUMBERS_OR_NULLS) return undefined;
      isAbsent = false;
      least = Math.min(least, entry.least);
      greatest = Math.max(greatest, entry.greatest);
    }
    return isAbsent ? 'none' : { least, greatest };
  }

  /** What the block's events hold in the fields that an expression reads. */
  readonly valuesOf = (expr: Expr): KnownValues => {
    if (expr.kind !== 'field') {
      const read = partsOf(expr).filter(({ kind }) => kind === 'field' || kind === 'origin');
      return read.every((part) => part.kind === 'field' && this.numbersOf(part) === 'none') ? 'none' : 'any';
    }
    const known = this.fields.get(expr);
    if (known?.isWhole && this.areTimes(known.paths)) return 'times';
    const numbers = this.numbersOf(expr);
    if (numbers === 'none') return 'none';
    return numbers ? 'numbers' : 'any';
  };
}

function fieldsOf(predicate: Predicate): Field[] {
  if ('operands' in predicate) return predicate.operands.flatMap(fieldsOf);
  return 'field' in predicate && predicate.field ? [predicate.field] : [];
}
