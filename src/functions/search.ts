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
/** A line of plain text becomes the event `{"text":...}`. A search must not match that added key. */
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

export function unescaped(json: string): string {
  return json.replace(ESCAPE, (spelling) => JSON.parse(`"${spelling}"`));
}

/** Finds a text as the event spells it, or as it reads once its escapes are undone. */
export function containsUnescaped(texts: readonly string[]): TextTest {
  const contains = containsAnyOf(texts);
  return (json) => contains(json) || (json.includes('\\') && contains(unescaped(json)));
}

const escaped = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** Matches any of the texts, ignoring case. Without the `u` flag nothing beyond ASCII matches an ASCII letter. */
export function searchPattern(texts: readonly string[], flags = ''): RegExp {
  return new RegExp(texts.map(escaped).join('|'), `i${flags}`);
}

/** Splits a search such as `req.method=GET` into the last part of its key and its value, if it has that form. */
export function memberIn(text: string): { key: string; value: string } | undefined {
  const [, key, value] = /^(?:[^\s=]*\.)?([^\s=."]+)="?([^"]+)"?$/.exec(text) ?? [];
  return key === undefined ? undefined : { key, value };
}

/** How much of a long line is shown on each side of a searched text. */
const EXCERPT_MARGIN = 200;

/** For a line that holds one of the texts, gives the line, or the part of a long one around that text. */
export function excerptFinder(texts: readonly string[]): (line: string) => string | undefined {
  const pattern = searchPattern(texts);
  return (line) => {
    const text = pattern.test(line) ? line : unescaped(line);
    const found = pattern.exec(text);
    if (!found) return undefined;
    const [start, end] = [Math.max(0, found.index - EXCERPT_MARGIN), found.index + found[0].length + EXCERPT_MARGIN];
    return `${start > 0 ? '...' : ''}${text.slice(start, end).trim()}${end < text.trimEnd().length ? '...' : ''}`;
  };
}

function tokenText(json: string, start: number, end: number): string {
  return json[start] === '"' ? unescaped(json.slice(start + 1, end - 1)) : json.slice(start, end);
}

function keysAndValues(json: string): string[] {
  const parts: string[] = [];
  visitTokens(json, (start, end) => {
    if (json[start] === '"' || !BETWEEN_TOKENS.test(json[start])) parts.push(tokenText(json, start, end));
  });
  return parts.length === 2 && json.startsWith(TEXT_EVENT_START) ? parts.slice(1) : parts;
}

/** Looks in each `outer.key=value`, with a string both bare and quoted. `plain` is the JSON without its escapes. */
function memberSearch(texts: readonly string[]): ((json: string, plain: string) => boolean) | undefined {
  if (texts.length === 0) return undefined;
  const pattern = searchPattern(texts);
  const members = texts.flatMap((text) => memberIn(text) ?? []);
  const inJson = new RegExp(
    members.map(({ key, value }) => `${escaped(key)}"\\s*:\\s*"?${escaped(value)}`).join('|'),
    'i',
  );
  const longest = texts.reduce((most, text) => Math.max(most, text.length), 0);
  return (json, plain) => {
    if (!inJson.test(plain)) return false;
    const outerNames: string[] = [];
    let [lastStart, lastEnd, isFound] = [0, 0, false];
    visitTokens(json, (start, end) => {
      const first = json[start];
      const isMember = json.slice(lastEnd, start).includes(':');
      const name = isMember ? `${outerNames.at(-1)}${tokenText(json, lastStart, lastEnd)}`.slice(-longest) : '';
      [lastStart, lastEnd] = [start, end];
      if (first === '{' || first === '[') outerNames.push(name && `${name}.`);
      else if (first === '}' || first === ']') outerNames.pop();
      else if (isMember) {
        const value = tokenText(json, start, end);
        isFound ||= pattern.test(`${name}=${value}`) || (first === '"' && pattern.test(`${name}="${value}"`));
      }
    });
    return isFound;
  };
}

/** Whether a key, a value or a `key=value` of an event's JSON has one of the texts, ignoring case and escapes. */
export function searchFor(texts: readonly string[]): TextTest {
  if (texts.includes('')) return () => true;
  const pattern = searchPattern(texts);
  const staysInToken = !texts.some((text) => BETWEEN_TOKENS.test(text)) && !pattern.test('text');
  const inMembers = memberSearch(texts.filter(memberIn));
  return (json) => {
    const plain = json.includes('\\') ? unescaped(json) : json;
    if (pattern.test(plain) && (staysInToken || keysAndValues(json).some((part) => pattern.test(part)))) return true;
    return inMembers?.(json, plain) ?? false;
  };
}
