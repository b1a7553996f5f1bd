import type { Batch } from '../../batch/batch.js';
import type { Layout } from '../../batch/layout.js';
import { flatName } from '../../core/path.js';
import * as K from '../../kernel/fields/layout.js';
import type { Expr } from '../../plan/expression.js';
import { Survey, type SurveyedField } from '../describe/survey.js';
import type { Collected, Sink } from '../operator.js';
import type { Bin, FieldCounts, Sides, ValueCount } from './counts.js';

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
    const values = new Map<bigint, ValueCount>();
    for (const cell of field.cells()) {
      const value = { counts: this.pairAt(cell + K.VALUE_COUNTS), text: field.valueIn(cell)?.text };
      // A sketch has taken over the counts, so a cell without a text tells nothing.
      if (value.text !== undefined || !field.has(K.HAS_MANY_VALUES)) values.set(view.getBigUint64(cell, true), value);
    }
    const sketch = field.word(K.FIELD_SKETCH);
    const strings = field.double(K.FIELD_TYPES);
    return {
      path: field.path,
      events: field.pair(K.FIELD_EVENTS),
      values,
      sketch: sketch ? new Uint32Array(bytes.buffer, sketch, 2 * K.SKETCH_WIDTH).slice() : undefined,
      bins: this.binsIn(field.word(K.FIELD_DECADES)),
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

  private binsIn(decades: number): Map<number, Bin> {
    const { words, view } = this.input.heap;
    const bins = new Map<number, Bin>();
    for (let decade = 0; decades !== 0 && decade < 2 * K.DECADES; decade++) {
      const first = words[(decades >> 2) + decade];
      for (let i = 0; first !== 0 && i < K.BINS_A_DECADE; i++) {
        const at = first + i * K.BIN_BYTES;
        if (view.getFloat64(at, true) + view.getFloat64(at + 8, true) === 0) continue;
        const [least, greatest] = this.pairAt(at + 16);
        bins.set(decade * K.BINS_A_DECADE + i, { counts: this.pairAt(at), least, greatest });
      }
    }
    return bins;
  }
}
