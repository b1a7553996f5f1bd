const CAPITAL_SIGMA = 'Σ';

/**
 * For the kernel, which holds no tables of Unicode: a character in the other case, both as UTF-8 in a little-endian
 * word. 0 if that takes more than a word, or depends on the characters around it.
 */
export function changedCase(word: number, toUpper: number): number {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32LE(word);
  const character = bytes.toString().replaceAll('\0', '');
  const changed = toUpper ? character.toUpperCase() : character.toLowerCase();
  if (Buffer.byteLength(changed) > bytes.length || (!toUpper && character === CAPITAL_SIGMA)) return 0;
  bytes.fill(0).write(changed);
  return bytes.readInt32LE();
}
