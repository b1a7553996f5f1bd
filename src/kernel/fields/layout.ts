// The counts that `--describe` and `--contrast` keep in the kernel. Both compilers read this file, so it holds only
// integers. A pair is two doubles: one for the events that match, and one for the others.

/** The offsets in `Field` of fields/tree.ts. */
export const FIELD_EVENTS = 0;
/** How many values were strings, numbers, booleans, objects, lists and nulls. */
export const FIELD_TYPES = 16;
export const FIELD_NUMBER_RANGE = 64;
export const FIELD_SPELLED_RANGE = 80;
export const FIELD_TIME_RANGE = 96;
export const FIELD_SPELLED_NUMBERS = 112;
export const FIELD_TIMES = 120;
export const FIELD_FIRST_SEEN = 128;
export const FIELD_RISES = 136;
export const FIELD_FALLS = 144;
export const FIELD_PARENT = 156;
export const FIELD_LABEL = 160;
export const FIELD_LABEL_LENGTH = 164;
export const FIELD_FLAGS = 168;
export const FIELD_VALUES = 172;
export const FIELD_VALUE_MASK = 176;
export const FIELD_SKETCH = 180;
export const FIELD_DECADES = 184;

/** Some value was too long to count. */
export const HAS_UNCOUNTED = 1;
/** Some of the object's keys have no field of their own. */
export const IS_CROWDED = 2;
export const IS_IN_LIST = 4;
export const HAS_OTHER_THAN_TIMES = 8;
export const HAS_OTHER_THAN_NUMBERS = 16;
/** The table of values is full. */
export const HAS_MANY_VALUES = 32;

/** A description counts a field's values until it has shown more than this many different ones. */
export const MOST_VALUES = 500;
/** A contrast counts a field with more different values than this in a sketch. */
export const MOST_EXACT_VALUES = 8192;

/** A cell of a table of values: the value's hash, a pair of counts, and the address of its text or 0. */
export const VALUE_CELL_BYTES = 32;
export const VALUE_COUNTS = 8;
export const VALUE_TEXT = 24;
/** A value's text follows the position at which it was first seen, as a double, and its length. */
export const TEXT_LENGTH = 8;
export const TEXT_BYTES = 12;

/** For each side, a count-min sketch has this many counts of 32 bits. Each value adds to two of them. */
export const SKETCH_WIDTH = 32768;

/** Numbers are counted in bins of three significant digits. A bin is a pair of counts, its least and its greatest. */
export const BIN_BYTES = 32;
export const BINS_A_DECADE = 900;
/** The decades of each sign, from 1e-9 up. */
export const DECADES = 30;

/** A value that JavaScript must read is its slot, its field, and one of the readings below. */
export const DEFERRED_BYTES = 24;
export const DEFERRED_FIELD = 16;
export const DEFERRED_READING = 20;
export const AS_NUMBER = 0;
export const AS_TIME = 1;
export const AS_DURATION = 2;
