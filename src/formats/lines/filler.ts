// biome-ignore lint/suspicious/noControlCharactersInRegex: NULs and record separators may stand before an object
const FILLER = /(?:[ \t\0\x1e]|\xef\xbb\xbf)*/y;

/** Skips what may stand before any line's content. `text` has one character for each byte. */
export function afterFiller(text: string, from: number): number {
  FILLER.lastIndex = from;
  return FILLER.test(text) ? FILLER.lastIndex : from;
}
