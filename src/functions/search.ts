// Looking for texts: in a value, and in the JSON text of a whole event.

import { anySubstring } from '../core/any-substring.js';
import { visitTokens } from '../core/json.js';
import { containsAny, type TextTest } from './regex/literal-test.js';

/** Up to this many texts, a native search for each beats one pass in JavaScript. */
const MOST_SEPARATE_SEARCHES = 8;
/** An automaton is built only for a test that is used this often: many are bound just to be checked. */
const USES_BEFORE_BUILDING = 16;

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;
/** A text without these cannot match across the end of a key or a value. */
const BETWEEN_TOKENS = /["\\,:[\]{}]/;
/** A line of plain text is the event `{"text":...}`, whose key is not its own. */
const TEXT_EVENT_START = '{"text":"';

export function containsAnyOf(texts: readonly string[]): TextTest {
  let test = containsAny(texts);
  if (texts.length <= MOST_SEPARATE_SEARCHES) return test;
  let uses = 0;
  return (text) => {
    if (uses <= USES_BEFORE_BUILDING && uses++ === USES_BEFORE_BUILDING) test = anySubstring(texts);
    return test(text);
  };
}

function unescaped(json: string): string {
  return json.replace(ESCAPE, (spelling) => JSON.parse(`"${spelling}"`));
}

/** Finds a text as the event spells it, or as it reads once its escapes are undone. */
export function containsUnescaped(texts: readonly string[]): TextTest {
  const contains = containsAnyOf(texts);
  return (json) => contains(json) || (json.includes('\\') && contains(unescaped(json)));
}

/** Matches any of the texts, ignoring case. Without the `u` flag nothing beyond ASCII matches an ASCII letter. */
export function searchPattern(texts: readonly string[], flags = ''): RegExp {
  return new RegExp(texts.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|'), `i${flags}`);
}

function keysAndValues(json: string): string[] {
  const parts: string[] = [];
  visitTokens(json, (start, end) => {
    if (json[start] === '"') parts.push(unescaped(json.slice(start + 1, end - 1)));
    else if (!BETWEEN_TOKENS.test(json[start])) parts.push(json.slice(start, end));
  });
  return parts.length === 2 && json.startsWith(TEXT_EVENT_START) ? parts.slice(1) : parts;
}

/** Whether a key or a value of an event's compact JSON has one of the texts, ignoring case and escapes. */
export function searchFor(texts: readonly string[]): TextTest {
  if (texts.includes('')) return () => true;
  const pattern = searchPattern(texts);
  const staysInToken = !texts.some((text) => BETWEEN_TOKENS.test(text)) && !pattern.test('text');
  return (json) => {
    const hasEscapes = json.includes('\\');
    if (!pattern.test(hasEscapes ? unescaped(json) : json)) return false;
    return staysInToken || keysAndValues(json).some((part) => pattern.test(part));
  };
}
