export type Compression = 'gzip' | 'zstd';

/** Enough bytes to tell any of the forms below. */
export const MAGIC_BYTES = 4;

const COMPRESSED: readonly (readonly [RegExp, Compression])[] = [
  [/^1f8b/, 'gzip'],
  [/^28b52ffd|^5.2a4d18/, 'zstd'],
];

const REFUSED: readonly (readonly [RegExp, string])[] = [
  [/^fffe0000|^0000feff/, 'is UTF-32; convert it with: iconv -f UTF-32 -t UTF-8'],
  [/^fffe|^feff/, 'is UTF-16; convert it with: iconv -f UTF-16 -t UTF-8'],
  [/^(?!00)..00(?!00)..00/, 'is UTF-16; convert it with: iconv -f UTF-16LE -t UTF-8'],
  [/^00(?!00)..00(?!00)/, 'is UTF-16; convert it with: iconv -f UTF-16BE -t UTF-8'],
  [/^425a683/, 'is bzip2, which mql does not read; pipe it through bzcat'],
  [/^fd377a58/, 'is xz, which mql does not read; pipe it through xzcat'],
  [/^04224d18/, 'is lz4, which mql does not read; pipe it through lz4cat'],
  [/^504b0304/, 'is a zip archive, which mql does not read; pipe it through unzip -p'],
];

function lookUp<T>(table: readonly (readonly [RegExp, T])[], head: Buffer): T | undefined {
  const hex = head.toString('hex', 0, MAGIC_BYTES);
  return table.find(([magic]) => magic.test(hex))?.[1];
}

export function compressionOf(head: Buffer): Compression | undefined {
  return lookUp(COMPRESSED, head);
}

/** Why input that starts like this cannot be read, if it cannot. */
export function refusalOf(head: Buffer): string | undefined {
  return lookUp(REFUSED, head);
}

/** Whether it starts with the byte order mark of UTF-16 or UTF-32. */
export function isWideText(head: Buffer): boolean {
  return /^(?:fffe|feff|0000feff)/.test(head.toString('hex', 0, MAGIC_BYTES));
}
