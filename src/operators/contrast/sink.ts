import type { Batch } from '../../batch/batch.js';
import type { Layout } from '../../batch/layout.js';
import { flatName } from '../../core/path.js';
import * as K from '../../kernel/fields/layout.js';
import type { Expr } from '../../plan/expression.js';
import { Survey, type SurveyedField } from '../describe/survey.js';
import type { Collected, Sink } from '../operator.js';
import type { FieldCounts, Sides } from './counts.js';

const LIMITS = { fields: 4096, keys: 2000, valueBytes: 4096 };

/** Counts each field's values, apart for the events that match a condition and for the others. */
export class ContrastSink implements Sink {
  private readonly survey: Survey;
  private readonly sideOf: (record: number) => number;
  private events: Sides = [0, 0];

  constructor(
    private readonly input: Layout,
    condition: Expr,
  ) {
    const matches = input.compiler.test('where', condition);
    this.survey = new Survey(input, LIMITS, true);
    this.sideOf = (record) => {
      const side = matches(record) ? 0 : 1;
      this.events[side]++;
      return side;
    };
  }

  push(batch: Batch): boolean {
    this.survey.add(batch, this.sideOf);
    return true;
  }

  collect(): Collected {
    const { events } = this;
    this.events = [0, 0];
    return { runs: [], contrast: { events, fields: this.survey.finish((field) => this.countsOf(field)) } };
  }

  private countsOf(field: SurveyedField): FieldCounts {
    const { view, bytes } = this.input.heap;
    const values: number[] = [];
    const texts = new Map<number, string>();
    for (const cell of field.cells()) {
      // A double holds 52 bits of the hash, which are plenty.
      const hash = (view.getUint32(cell + 4, true) % 2 ** 20) * 2 ** 32 + view.getUint32(cell, true);
      const text = field.valueIn(cell)?.text;
      if (text !== undefined) texts.set(hash, text);
      if (!field.has(K.HAS_MANY_VALUES)) values.push(hash, ...this.pairAt(cell + K.VALUE_COUNTS));
    }
    const sketch = field.word(K.FIELD_SKETCH);
    const strings = field.double(K.FIELD_TYPES);
    return {
      path: field.path,
      events: field.pair(K.FIELD_EVENTS),
      values: [Float64Array.from(values)],
      texts,
      sketch: sketch ? new Uint32Array(bytes.buffer, sketch, 2 * K.SKETCH_WIDTH).slice() : undefined,
      bins: [Float64Array.from(this.binsIn(field.word(K.FIELD_DECADES)))],
      durations: field.durations,
      rises: field.double(K.FIELD_RISES),
      falls: field.double(K.FIELD_FALLS),
      hasOnlyTimes: field.double(K.FIELD_TIMES) === strings,
      hasStrings: strings > 0,
      isCrowded: field.has(K.IS_CROWDED),
      readBy: this.survey.keysInUse.callOn(flatName(field.path)),
    };
  }

  private pairAt(address: number): Sides {
    const { view } = this.input.heap;
    return [view.getFloat64(address, true), view.getFloat64(address + 8, true)];
  }

  private binsIn(decades: number): number[] {
    const { words, view } = this.input.heap;
    const bins: number[] = [];
    for (let decade = 0; decades !== 0 && decade < 2 * K.DECADES; decade++) {
      const first = words[(decades >> 2) + decade];
      for (let i = 0; first !== 0 && i < K.BINS_A_DECADE; i++) {
        const at = first + i * K.BIN_BYTES;
        if (view.getFloat64(at, true) + view.getFloat64(at + 8, true) === 0) continue;
        bins.push(decade * K.BINS_A_DECADE + i, ...this.pairAt(at), ...this.pairAt(at + 16));
      }
    }
    return bins;
  }
}
