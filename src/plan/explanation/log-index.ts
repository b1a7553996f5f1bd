// What `--explain` says of an input that has an index.

import { counted } from '../../core/errors.js';

/** How the blocks will be read. Those that are `fetched` are filtered by their columns, and then read from the log. */
export interface BlocksExplanation {
  readonly blocks: number;
  readonly skipped: number;
  readonly fromColumns: number;
  readonly fetched: number;
  readonly scanned: number;
  /** So much of the file's end is not in these blocks, and is scanned. */
  readonly tailBytes: number;
}

export type IndexExplanation = { readonly input: string } & (BlocksExplanation | { readonly notUsed: string });

export function indexText(file: IndexExplanation): string {
  if ('notUsed' in file) return `${file.input}: not used, since ${file.notUsed}`;
  const { input, blocks, skipped, tailBytes } = file;
  if (skipped === blocks && tailBytes === 0) return `${input}: the whole file is skipped`;
  const ways = [
    [skipped, 'skipped'],
    [file.fromColumns, 'read from columns'],
    [file.fetched, 'filtered by columns before lines are fetched'],
    [file.scanned, 'scanned'],
  ].flatMap(([count, way]) => (count ? `${count} ${way}` : []));
  const tail = tailBytes > 0 ? `; a tail of ${counted(tailBytes, 'byte')} is scanned` : '';
  return `${input}: of ${counted(blocks, 'block')}, ${ways.join(', ')}${tail}`;
}
