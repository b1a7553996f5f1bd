// URLs, base64 and hashes.

import { isUtf8 } from 'node:buffer';
import { lazyModule } from '../../core/lazy.js';
import type { Value } from '../../core/value.js';
import type { FunctionEntry } from '../signature.js';
import { ofText, scalarText } from './arguments.js';

const crypto = lazyModule<typeof import('node:crypto')>('node:crypto');

const URL_PATH = /^([a-z][a-z\d+.-]*:\/\/[^/?#]*)?([^?#]*)/i;
const ESCAPES = /(?:%[\da-f]{2})+/gi;
const BASE64 = /^[\w+/-]*={0,2}$/;

export const ENCODING_FUNCTIONS = {
  url_decode: ofText(urlDecode),
  url_path: { ...ofText(urlPath), onBytes: { routine: 'urlPath', takes: ['text'], gives: 'text' } },
  url_param: { parameters: ['any', 'any'], returns: 'string', bind: () => urlParam },
  from_base64: ofText(fromBase64),
  to_base64: ofText((text) => Buffer.from(text).toString('base64')),
  md5: hashing('md5'),
  sha256: hashing('sha256'),
} satisfies Record<string, FunctionEntry>;

function hashing(algorithm: string): FunctionEntry {
  return { ...ofText((text) => crypto().hash(algorithm, text)), isCostly: true };
}

/** Escapes that are not UTF-8 stay as they are, so that the rest of the text is not lost with them. */
function urlDecode(text: string): string {
  return text.replace(ESCAPES, (escapes) => utf8Text(Buffer.from(escapes.replaceAll('%', ''), 'hex')) ?? escapes);
}

/** Not `new URL`, which resolves `..` and escapes characters: a log's reader wants the path that was asked for. */
function urlPath(url: string): string {
  const [, origin, path = ''] = URL_PATH.exec(url) ?? [];
  return origin && path === '' ? '/' : path;
}

/** Not `URLSearchParams`, which decodes every parameter and takes several times as long. */
function urlParam(urlValue: Value, nameValue: Value): Value {
  const url = scalarText(urlValue);
  const name = scalarText(nameValue);
  if (url === null || name === null) return null;
  const end = placeOf('#', url, 0, url.length);
  const mark = placeOf('?', url, 0, end);
  for (let start = mark < end ? mark + 1 : 0; start < end; ) {
    const pair = url.slice(start, placeOf('&', url, start, end));
    const equals = placeOf('=', pair, 0, pair.length);
    if (pair !== '' && formText(pair.slice(0, equals)) === name) return formText(pair.slice(equals + 1));
    start += pair.length + 1;
  }
  return null;
}

/** The first such sign from `start` on, or `end` if none comes before that. */
function placeOf(sign: string, text: string, start: number, end: number): number {
  const place = text.indexOf(sign, start);
  return place < 0 || place > end ? end : place;
}

function formText(text: string): string {
  return text.includes('%') || text.includes('+') ? urlDecode(text.replaceAll('+', ' ')) : text;
}

function fromBase64(text: string): Value {
  const letters = text.replace(/[\r\n]/g, '');
  return BASE64.test(letters) && letters.length % 4 !== 1 ? utf8Text(Buffer.from(letters, 'base64')) : null;
}

function utf8Text(bytes: Buffer): string | null {
  return isUtf8(bytes) ? bytes.toString() : null;
}
