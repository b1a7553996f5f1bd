// The log view shows the message of an event that a carrier such as journald holds as text. The inner event's other
// fields then stand beside the carrier's own, in place of that text.

import { toJson } from '../core/json.js';
import { flatName } from '../core/path.js';
import { isObject, keysOf, objectOf, type Value } from '../core/value.js';
import { EVENT_FUNCTIONS, innerEvent } from '../functions/event-fields.js';

/** A word without `=` may be passed over by the logfmt reader, so a text with one must still be shown whole. */
function hasOnlyPairs(text: string): boolean {
  const words = text.replace(/\\./gs, '_').replace(/"[^"]*"/g, '_');
  return !/(?:^|\s)[^\s=]+(?:\s|$)/.test(words);
}

function isLevelKey(key: string): boolean {
  return EVENT_FUNCTIONS.severity.search.fields.some((from) => from !== 'prefix' && flatName(from) === key);
}

/** The inner event as JSON, less the message and the level that the line shows. Undefined if that could lose text. */
export function carriedFields(carried: Value, message: string, level: string | undefined): string | undefined {
  if (typeof carried !== 'string' || !(/^ *\{/.test(carried) || hasOnlyPairs(carried))) return undefined;
  const event = innerEvent(carried);
  if (!isObject(event)) return undefined;
  const fields = new Map(keysOf(event).map((key) => [key, event[key]]));
  for (const [key, value] of fields) {
    if (typeof value === 'string' && (value === message || (value.toLowerCase() === level && isLevelKey(key))))
      fields.delete(key);
  }
  return toJson(objectOf(fields));
}
