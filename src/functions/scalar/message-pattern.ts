// `pattern(text)`: a message with what varies masked. There is one mask for every kind, since one place in a message
// may hold a name now and an address later, and masks that stand side by side merge, so that lists of any length agree.

import { APOSTROPHE, BACKSLASH, COLON, EQUALS, LAST_ASCII, QUOTE, SLASH, SPACE } from '../../core/ascii.js';
import { COLOUR } from '../../core/severity.js';

const MASK = '<*>';
const BACKTICK = 0x60;

// The classes of characters. Those of a word are gathered in one number, and most words need no further look.
const BREAK = 0;
const LOWER = 1;
const UPPER = 2;
const DIGIT = 4;
const SIGN = 8;
const STOP = 16;
const NOT_HEX = 32;
/** Filled on first use. */
const CLASSES = new Uint8Array(128);
/** From here on lie punctuation, and scripts that put no spaces around a number. */
const FIRST_UNSPACED = 0x2000;
const SHORTEST_HEX = 7;
const SHORTEST_RANDOM = 12;
const LONGEST_NAME = 255;
const LONGEST_PATH = 2048;

const KEY = /(?![a-f]{1,4}:[\da-f]*:|localhost:)[a-z][a-z_-]+:(?![/\\])/iy;
const LOCATION = /[.~]{0,2}[/\\]|[a-z]:\\|[a-z][a-z+]*:\/\//iy;
const REST_OF_LOCATION = /(?:[^\s"'`<>()[\]{}]*[^\s"'`<>()[\]{},;.:!?])?/y;
/** Matches a path from the root, or a web address. Its groups are the scheme and the path without a query string. */
const ROUTE = /^(?:(https?:\/\/|wss?:\/\/)[^/?#]*|(?=\/))([^?#]*)/i;
const VERSION = /^v\d{1,2}(?:\.\d+|(?:alpha|beta)\d*)?$/i;
const PATH_OR_EMAIL = /[/\\].*[/\\.]|@.*\./;
const HOST_OR_FILE =
  /^localhost$|::[a-f]{1,4}$|\.(?:com|net|org|edu|gov|io|co|dev|app|cloud|local|internal|svc|lan|uk|de|fr|cn|jp|ru|br|log|txt|json|ya?ml|xml|csv|conf|html?|js|css|png|jpe?g|gif|pdf|gz|zip|tmp|jar|so)$/;
const TERM = /^(?:utf-?\d+|ipv[46]|sha-?\d+|md5|base64|s3|ec2|k8s|i18n|oauth2|x\.?509|ssh2|http2|2fa)$/i;
const DATE_WORD =
  /(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?),? +(?=\d|[A-Z][a-z]+ +\d)/y;
const UNIT =
  / (?:[KMGTk]i?B(?:\/s)?|B|bytes?|[nuµm]?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?|days?|[AP]M|UTC|GMT|[ECMP][SD]T|CES?T)\b/y;
/** Follows a word that is masked. Logins are the one kind of plain word that most logs vary. */
const BEFORE_LOGIN = /(?<=\b(?:for|[iI]nvalid|by|as) user |(?:password|publickey) for (?!invalid ))/y;
const MERGES = /^,? ?$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const UNTIDY = /\s\s|[\t-\r\x1b]/;

export function messagePattern(message: string): string {
  if (CLASSES[COLON] === BREAK) CLASSES.set(CLASSES.map((_, code) => classOfAscii(String.fromCharCode(code))));
  const text = (UNTIDY.test(message) ? message.replace(COLOUR, '').replace(/\s+/g, ' ') : message).trim();
  let pattern = '';
  let copied = 0;
  let unclosed = '';
  let followsMask = false;
  for (let at = 0; at < text.length; ) {
    const code = text.charCodeAt(at);
    let end = at + 1;
    let varies = false;
    if (code === QUOTE || code === APOSTROPHE || code === BACKTICK) {
      const close = unclosed.includes(text[at]) ? -1 : closingQuote(text, at);
      if (close >= 0) end = close + 1;
      else if (!unclosed.includes(text[at])) unclosed += text[at];
      varies = close >= 0 && !isJsonKey(text, at, end);
    } else if (classOf(code) !== BREAK && (code !== COLON || text.charCodeAt(end) === COLON)) {
      const found = wordEnd(text, at);
      end = Math.abs(found);
      varies = found > 0;
    }
    if (varies) {
      const between = text.slice(copied, at);
      const route = code === SLASH || classOf(code) & (LOWER | UPPER) ? routeOf(text.slice(at, end)) : undefined;
      if (route || !followsMask || between.length > 2 || !MERGES.test(between)) pattern += between + (route ?? MASK);
      followsMask = !route;
      copied = end;
    }
    at = end;
  }
  return pattern + text.slice(copied);
}

/** Masks the steps of a path that vary: `/v2/orders/17?x=1` gives `/v2/orders/<*>`. Any other word gives undefined. */
function routeOf(word: string): string | undefined {
  const [, scheme, path] = ROUTE.exec(word) ?? [];
  if (path === undefined || path.length > LONGEST_PATH) return undefined;
  const steps = path.split('/').map((step) => (isFixedStep(step) ? step : MASK));
  return (scheme ? scheme + MASK : '') + steps.join('/');
}

function isFixedStep(step: string): boolean {
  let classes = 0;
  for (let at = 0; at < step.length; at++) classes |= classOf(step.charCodeAt(at));
  if (classes & DIGIT) return VERSION.test(step) || TERM.test(step);
  if (classes & SIGN || step.includes('=') || step.length > LONGEST_NAME) return false;
  if (!(classes & NOT_HEX)) return step.length < SHORTEST_HEX;
  return step.length < SHORTEST_RANDOM || !looksRandom(step, 0, step.length);
}

function classOfAscii(character: string): number {
  if (/\d/.test(character)) return DIGIT;
  const notHex = /[a-f]/i.test(character) ? 0 : NOT_HEX;
  if (/[a-z]/i.test(character)) return (/[a-z]/.test(character) ? LOWER : UPPER) | notHex;
  if (/[.:!?]/.test(character)) return STOP | NOT_HEX;
  if (/[/\\@]/.test(character)) return SIGN | NOT_HEX;
  return /[-_+%#$~*^&']/.test(character) ? NOT_HEX : BREAK;
}

function classOf(code: number): number {
  return code <= LAST_ASCII ? CLASSES[code] : code < FIRST_UNSPACED ? LOWER | NOT_HEX : BREAK;
}

/** Where a sticky expression's match at `at` ends; 0 if there is none. */
function matchEnd(expression: RegExp, text: string, at: number): number {
  expression.lastIndex = at;
  return expression.test(text) ? expression.lastIndex : 0;
}

function closingQuote(text: string, opening: number): number {
  let at = opening;
  do at = text.indexOf(text[opening], at + 1);
  while (at >= 0 && (text.charCodeAt(at - 1) === BACKSLASH || classOf(text.charCodeAt(at + 1) || 0) & (LOWER | UPPER)));
  return at;
}

function isJsonKey(text: string, start: number, end: number): boolean {
  return text.charCodeAt(end) === COLON && /[{,] ?$/.test(text.slice(Math.max(start - 2, 0), start));
}

/** The end of the word that starts here, negated if the word is to be kept. */
function wordEnd(text: string, start: number): number {
  let classes = 0;
  let end = start;
  // Punctuation at the end of a word belongs to the sentence, so it counts only if more of the word follows.
  for (let at = start, seen = 0, { length } = text; at < length; at++) {
    const next = classOf(text.charCodeAt(at));
    if (next === BREAK) break;
    seen |= next;
    if (next & STOP) continue;
    classes = seen;
    end = at + 1;
  }
  if (end === start) return -matchEnd(/[.:!?]+/y, text, start);
  if (classes & (SIGN | STOP)) {
    if (matchEnd(LOCATION, text, start)) return Math.max(end, matchEnd(REST_OF_LOCATION, text, start));
    const keyEnd = end - start <= LONGEST_NAME ? matchEnd(KEY, text, start) : 0;
    if (keyEnd && keyEnd < end) return -keyEnd;
  }
  const after = end < text.length ? text.charCodeAt(end) : 0;
  if (after === EQUALS && !(classes & DIGIT)) return -end;
  const isValue = start > 1 && text.charCodeAt(start - 1) === EQUALS;
  if (classes & DIGIT) {
    if (!isValue && classes & (LOWER | UPPER) && end - start < 8 && TERM.test(text.slice(start, end))) return -end;
    return (after === SPACE && matchEnd(UNIT, text, end)) || end;
  }
  return isValue || variesWithoutDigits(text, start, end, classes) ? end : -end;
}

function variesWithoutDigits(text: string, start: number, end: number, classes: number): boolean {
  const length = end - start;
  if (length > LONGEST_NAME || (!(classes & NOT_HEX) && length >= SHORTEST_HEX)) return true;
  if (classes & SIGN && PATH_OR_EMAIL.test(text.slice(start, end))) return true;
  if ((classes & STOP || length === 'localhost'.length) && HOST_OR_FILE.test(text.slice(start, end))) return true;
  if (classes & UPPER && (length >= SHORTEST_RANDOM ? looksRandom(text, start, end) : matchEnd(DATE_WORD, text, start)))
    return true;
  return start > 4 && text[start - 2] === 'r' && matchEnd(BEFORE_LOGIN, text, start) > 0;
}

/** Tells a random id from a name in camel case, by its capitals: over a third of a random id's letters are capitals. */
function looksRandom(text: string, start: number, end: number): boolean {
  let capitals = 0;
  let rises = 0;
  for (let at = start + 1; at < end; at++) {
    if (!(classOf(text.charCodeAt(at)) & UPPER)) continue;
    capitals++;
    if (classOf(text.charCodeAt(at - 1)) & LOWER) rises++;
  }
  return rises >= 3 && capitals * 3 > end - start;
}
