// A file's name is bytes. In a name that is not UTF-8, each byte above ASCII is held as a lone surrogate, as Python does.

import { isUtf8 } from 'node:buffer';
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';

const ESCAPE = 0xdc00;
const ESCAPED = /([\udc80-\udcff])/u;
/** What Node puts for bytes that are not UTF-8, in arguments and listings. */
export const UNDECODED = '\ufffd';

/** A path as the system takes it. */
export function systemPath(path: string): string | Buffer {
  if (!ESCAPED.test(path)) return path;
  const parts = path.split(ESCAPED);
  return Buffer.concat(parts.map((part, i) => (i % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))));
}

export const shownPath = (path: string) => systemPath(path).toString();

export function nameFrom(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}

export const pathIn = (folder: string, name: string) => `${folder.replace(/\/$/, '')}/${name}`;

/** Whether the path is one of these places, or lies under one. All must be absolute. */
export function isWithin(path: string, places: ReadonlySet<string>): boolean {
  return places.has(path) || (path !== dirname(path) && isWithin(dirname(path), places));
}

export function namesIn(folder: string): string[] {
  const names = readdirSync(systemPath(folder));
  return names.some((name) => name.includes(UNDECODED))
    ? readdirSync(systemPath(folder), 'buffer').map(nameFrom)
    : names;
}

/** The paths that Node would spell as this one. */
export function pathsShownAs(path: string): string[] {
  if (!path.includes(UNDECODED)) return [path];
  const [, before, name, after] = /^(.*\/)?([^/]*\ufffd[^/]*)(.*)$/s.exec(path) ?? [];
  return pathsShownAs(before ?? '').flatMap((folder) => {
    try {
      return namesIn(folder || '.').flatMap((own) => (shownPath(own) === name ? folder + own + after : []));
    } catch {
      return [];
    }
  });
}
