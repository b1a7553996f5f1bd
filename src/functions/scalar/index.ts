import type { FunctionEntry } from '../signature.js';
import { NETWORK_FUNCTIONS } from './network.js';
import { NUMBER_FUNCTIONS } from './numbers.js';
import { PATTERN_FUNCTIONS } from './patterns.js';
import { TEXT_FUNCTIONS } from './text.js';
import { TIME_FUNCTIONS } from './time.js';
import { VALUE_FUNCTIONS } from './values.js';

/** SQL's other spellings, where the meaning is the same. */
const ALIASES = {
  substring: TEXT_FUNCTIONS.substr,
  len: TEXT_FUNCTIONS.length,
  char_length: TEXT_FUNCTIONS.length,
  ceiling: NUMBER_FUNCTIONS.ceil,
  power: NUMBER_FUNCTIONS.pow,
  ifnull: VALUE_FUNCTIONS.coalesce,
};

/** Every function of values, by its lower-case name. Those that read the event itself belong to the planner. */
export const FUNCTIONS: ReadonlyMap<string, FunctionEntry> = new Map<string, FunctionEntry>(
  Object.entries({
    ...TEXT_FUNCTIONS,
    ...PATTERN_FUNCTIONS,
    ...NUMBER_FUNCTIONS,
    ...VALUE_FUNCTIONS,
    ...TIME_FUNCTIONS,
    ...NETWORK_FUNCTIONS,
    ...ALIASES,
  }),
);
