import { CRI_LINE } from '../scan/prefix.js';
import { appendTo, bytesOf } from './envelope.js';
import { afterFiller } from './filler.js';
import type { Lines } from './piece.js';

const PIECE_MARK = Buffer.from(' P');

/** Joins the pieces that a container runtime cuts long lines into. Each piece leaves a blank line, to keep numbering. */
export class CriJoiner {
  /** For each stream, the start of its unfinished line. */
  private readonly unfinished = new Map<string, string>();

  constructor(private readonly maxLine: number) {}

  join({ envelope }: Lines): void {
    const bytes = bytesOf(envelope);
    if (this.unfinished.size === 0 && !hasPiece(bytes)) return;
    const joined = bytes.toString('latin1').replace(/[^\r\n]+/g, (line) => this.take(line));
    envelope.length = 0;
    appendTo(envelope, Buffer.from(joined, 'latin1'));
  }

  private take(text: string): string {
    const line = text.slice(afterFiller(text, 0));
    const found = CRI_LINE.exec(line);
    if (!found) return text;
    const [prefix, stream, tag] = found;
    const before = this.unfinished.get(stream) ?? prefix.replace(/ P ?$/, ' F ');
    const whole = before.length > this.maxLine ? before : before + line.slice(prefix.length);
    if (tag === 'P') this.unfinished.set(stream, whole);
    else this.unfinished.delete(stream);
    return tag === 'P' ? ' ' : whole;
  }

  /** The lines whose last piece never came. */
  rest(): Buffer {
    return Buffer.from([...this.unfinished.values()].map((line) => `${line}\n`).join(''), 'latin1');
  }
}

function hasPiece(bytes: Buffer): boolean {
  for (let at = bytes.indexOf(PIECE_MARK); at >= 0; at = bytes.indexOf(PIECE_MARK, at + 1)) {
    if (/std(?:out|err)$/.test(bytes.toString('latin1', Math.max(0, at - 6), at))) return true;
  }
  return false;
}
