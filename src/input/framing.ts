// Tells from an input's start how its events are laid out. It looks for the first line that settles the matter,
// so a banner or a damaged first line does not mislead it.

import type { Heap } from '../scan/heap.js';
import { CRI_LINE } from '../scan/prefix.js';

/** `documents` are the records of an array, or objects that span lines or share one. */
export type Framing = 'lines' | 'documents' | 'cri';

/** With this much unsettled, the likelier framing is taken. */
export const LONGEST_HEAD = 1024 * 1024;
const MOST_TEXT_LINES = 16;

// biome-ignore lint/suspicious/noControlCharactersInRegex: NULs and record separators may stand before an object
const FILLER = /(?:[ \t\0\x1e]|\xef\xbb\xbf)*/y;
const SPACE = /[ \t\r\n]*/y;
const LINE_END = /[\r\n]/g;

function skip(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : from;
}

/** What a line shows: a framing, a hint of documents that later lines may overrule, nothing, or too little yet. */
type Evidence = Framing | 'hint' | 'nothing' | 'more';

class Head {
  readonly text: string;
  private readonly address: number;

  constructor(
    private readonly heap: Heap,
    bytes: Buffer,
  ) {
    this.text = bytes.toString('latin1');
    this.address = heap.store(bytes);
    heap.bytes.fill(0, this.address + bytes.length, this.address + bytes.length + 16);
  }

  lineEnd(from: number): number {
    LINE_END.lastIndex = from;
    return LINE_END.exec(this.text)?.index ?? this.text.length;
  }

  /** The end of the value that starts here, or minus the place of its fault. */
  private valueEnd(start: number): number {
    const end = this.heap.kernel.documentEnd(this.address + start);
    return end > 0 ? end - this.address : Math.min(-1, end + this.address);
  }

  /** Whether only the text's end, and no fault before it, may have stopped the value. */
  private mayGoOn(fault: number): boolean {
    return this.lineEnd(fault) === this.text.length;
  }

  objectLine(start: number, isWhole: boolean): Evidence {
    const { text } = this;
    const lineEnd = this.lineEnd(start);
    let objects = 0;
    let at = start;
    for (; at < lineEnd && text[at] === '{'; objects++) {
      const end = this.valueEnd(at);
      if (end > lineEnd) return 'documents';
      if (end > 0) at = skip(FILLER, text, end);
      else if (objects > 0 && lineEnd === text.length) return objects > 1 ? 'documents' : 'more';
      else if (!isWhole && this.mayGoOn(-end)) return 'more';
      else return skip(FILLER, text, at + 1) === lineEnd ? 'hint' : 'nothing';
    }
    if (at < lineEnd) return 'nothing';
    if (lineEnd === text.length && !isWhole) return objects > 1 ? 'documents' : 'more';
    // A pretty-printer writes an empty object on one line too.
    return text.startsWith('{}', start) && skip(SPACE, text, at) < text.length ? 'nothing' : 'lines';
  }

  listLine(start: number, isWhole: boolean): Evidence {
    const { text } = this;
    const lineEnd = this.lineEnd(start);
    const inside = skip(SPACE, text, start + 1);
    const end = this.valueEnd(start);
    if (end > 0 && end <= lineEnd) {
      const holdsObjects = text[inside] === ']' || text.slice(start, end).includes('{');
      return holdsObjects && ['[', '\r', '\n', undefined].includes(text[skip(FILLER, text, end)]) ? 'hint' : 'nothing';
    }
    if (inside === text.length) return isWhole ? 'hint' : 'more';
    if (text[inside] !== '{') return end > 0 || inside > lineEnd ? 'hint' : 'nothing';
    return inside > lineEnd || lineEnd === text.length || end > 0 || -end > lineEnd ? 'documents' : 'hint';
  }

  release(): void {
    this.heap.kernel.release(this.address);
  }
}

/** `more` says whether bytes may follow: soon, after a silence, or never. Undefined if it takes more to tell. */
export function chooseFraming(heap: Heap, bytes: Buffer, more: 'soon' | 'later' | 'never'): Framing | undefined {
  const head = new Head(heap, bytes);
  const framing = framingOf(head, more);
  head.release();
  return framing;
}

function framingOf(head: Head, more: 'soon' | 'later' | 'never'): Framing | undefined {
  const { text } = head;
  const mustChoose = more === 'never' || text.length >= LONGEST_HEAD;
  let hints = 0;
  let textLines = 0;
  let isFirst = true;
  for (let line = 0; line < text.length; line = head.lineEnd(line) + 1) {
    const start = skip(FILLER, text, line);
    const end = head.lineEnd(start);
    if (start === end) continue;
    // After a line that settled nothing, an indented one may be the inside of a damaged record.
    const isIndented = text[start - 1] === ' ' || text[start - 1] === '\t';
    const evidence =
      text[start] === '{'
        ? head.objectLine(start, more === 'never')
        : text[start] === '['
          ? head.listLine(start, more === 'never')
          : 'nothing';
    if (evidence === 'more') return mustChoose ? (hints > 0 || end < text.length ? 'documents' : 'lines') : undefined;
    const wasFirst = isFirst;
    isFirst = false;
    if (isIndented && !wasFirst && (hints > 0 || evidence !== 'lines')) continue;
    if (evidence === 'hint') hints++;
    else if (evidence !== 'nothing') return evidence;
    else if (CRI_LINE.test(text.slice(start, start + 64))) return 'cri';
    else if (end < text.length && hints === 0 && !isIndented && endsWithObject(head, start, end)) return 'lines';
    else if (end < text.length && hints === 0 && !isIndented && ++textLines > MOST_TEXT_LINES) return 'lines';
  }
  const isArrayAtRest = more === 'later' && hints > 0 && /\]\s*$/.test(text.slice(-16));
  return mustChoose || isArrayAtRest ? (hints > 0 ? 'documents' : 'lines') : undefined;
}

function endsWithObject(head: Head, start: number, end: number): boolean {
  const brace = head.text.slice(start, end).indexOf('{');
  return brace > 0 && head.objectLine(start + brace, true) === 'lines';
}
