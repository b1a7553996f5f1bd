import type { Batch } from '../../batch/batch.js';
import type { Layout } from '../../batch/layout.js';
import * as K from '../../kernel/fields/layout.js';
import type { Collected, Sink } from '../operator.js';
import { type FieldFacts, MOST_FIELDS, MOST_KEYS, newFacts, type Range, TYPES } from './field-facts.js';
import { Survey, type SurveyedField } from './survey.js';

const LIMITS = { fields: MOST_FIELDS, keys: MOST_KEYS, valueBytes: 120 };
const ONLY_SIDE = () => 0;

/** Keeps a bounded summary for each path in the events. */
export class DescribeSink implements Sink {
  private readonly survey: Survey;
  private events = 0;

  constructor(private readonly input: Layout) {
    this.survey = new Survey(input, LIMITS, false);
  }

  push(batch: Batch): boolean {
    this.events += batch.count;
    this.survey.add(batch, ONLY_SIDE);
    return true;
  }

  collect(): Collected {
    const { events } = this;
    this.events = 0;
    const fields = this.survey.finish((field, rangeAt) => this.factsOf(field, rangeAt)).slice(1);
    return { runs: [], description: { events, fields } };
  }

  private factsOf(field: SurveyedField, rangeAt: (offset: number) => Range): FieldFacts {
    const empty = newFacts(field.path);
    const { values, firstValues } = empty;
    for (const cell of field.cells()) {
      const { text = '', position = Infinity } = field.valueIn(cell) ?? {};
      values.set(text, (values.get(text) ?? 0) + this.input.heap.view.getFloat64(cell + K.VALUE_COUNTS, true));
      if (position < (firstValues.get(text) ?? Infinity)) firstValues.set(text, position);
    }
    return {
      ...empty,
      firstSeen: field.double(K.FIELD_FIRST_SEEN),
      events: field.double(K.FIELD_EVENTS),
      types: TYPES.map((_, type) => field.double(K.FIELD_TYPES + 8 * type)),
      spelledNumbers: field.double(K.FIELD_SPELLED_NUMBERS),
      times: field.double(K.FIELD_TIMES),
      numberRange: rangeAt(K.FIELD_NUMBER_RANGE),
      spelledRange: rangeAt(K.FIELD_SPELLED_RANGE),
      timeRange: rangeAt(K.FIELD_TIME_RANGE),
      hasUncounted: field.has(K.HAS_UNCOUNTED),
      hasManyValues: field.has(K.HAS_MANY_VALUES),
      readBy: this.survey.keysInUse.callOn(empty.name),
    };
  }
}
