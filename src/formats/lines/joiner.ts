// Docker and Kubernetes (CRI) split a long line into partial lines, and this file joins them. Each partial line is
// replaced by a blank line, so that line numbers stay right.

import { LF } from '../../core/ascii.js';
import { DOCKER_PIECE_BYTES } from '../../kernel/formats/layout.js';
import { appendTo, bytesOf, type Lines } from '../shared-buffer.js';
import { afterFiller } from './line-ends.js';

const TIME = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)`;
/** Matches a prefix such as `2027-03-08T10:00:00Z stdout P `. `P` marks a partial line, and `F` a final one. */
export const CRI_LINE = new RegExp(String.raw`^(${TIME} (stdout|stderr)) ([PF])(?::\S*)?(?: |$)`);
const CRI_SIGN = /[Z\d] std(?:out|err) [PF]/;
const PARTIAL_TAG = Buffer.from(' P');

const DOCKER_OPENING = '{"log":"';
const DOCKER_CLOSING = /","stream":"(stdout|stderr)",(?:"attrs":\{.*\},)?"time":"[^"]*"\}$/;
/** A character that Docker cut in two comes out as replacement characters, which are longer. */
const MOST_DRIFT = 16;

/** How much of a chunk, or of each end of a file, is searched for a container's lines. */
export const SAMPLE_BYTES = 4096;

/** Whether this sample of a file looks like a container's log, which may hold partial lines. */
export function showsContainerLog(sample: Buffer): boolean {
  const text = sample.toString('latin1', 0, SAMPLE_BYTES);
  return (
    CRI_SIGN.test(text) || text.includes('","stream":"std') || (text.startsWith(DOCKER_OPENING) && !text.includes('\n'))
  );
}

/** A CRI or Docker line, split into its payload (`text`) and the wrapping around it. */
interface Part {
  readonly stream: string;
  readonly before: string;
  readonly text: string;
  readonly after: string;
  readonly isPartial: boolean;
}

function criPart(line: string): Part | undefined {
  const found = CRI_LINE.exec(line);
  if (!found) return undefined;
  const [prefix, timeAndStream, stream, tag] = found;
  return { stream, before: `${timeAndStream} F `, text: line.slice(prefix.length), after: '', isPartial: tag === 'P' };
}

function dockerPart(line: string): Part | undefined {
  const found = line.startsWith(DOCKER_OPENING) && DOCKER_CLOSING.exec(line);
  if (!found) return undefined;
  const text = line.slice(DOCKER_OPENING.length, found.index);
  return {
    stream: `docker ${found[1]}`,
    before: DOCKER_OPENING,
    text,
    after: found[0],
    isPartial: isDockerPartial(text),
  };
}

// Some log shippers write Docker's keys without the final `\n`, so a partial line must also have Docker's size.
function isDockerPartial(escaped: string): boolean {
  if (escaped.length < DOCKER_PIECE_BYTES) return false;
  try {
    const text: string = JSON.parse(`"${Buffer.from(escaped, 'latin1')}"`);
    return !text.endsWith('\n') && Math.abs(Buffer.byteLength(text) - DOCKER_PIECE_BYTES) <= MOST_DRIFT;
  } catch {
    return false;
  }
}

export class Joiner {
  /** For each stream, its unfinished line. */
  private readonly unfinished = new Map<string, Part>();
  /** Searching every chunk for CRI's partial lines would slow other input, so it starts once a CRI line is seen. */
  mayHaveCri = false;
  /** Whether `takeRest` has given a line whose final part never came. */
  hasLeftLines = false;

  constructor(private readonly maxLine: number) {}

  get isWaiting(): boolean {
    return this.unfinished.size > 0;
  }

  /** Copies the unfinished lines, so that `--tail` can count events without changing this joiner. */
  copy(): Joiner {
    const copy = new Joiner(this.maxLine);
    for (const [stream, part] of this.unfinished) copy.unfinished.set(stream, part);
    return copy;
  }

  join({ sharedBuffer }: Lines): void {
    const bytes = bytesOf(sharedBuffer);
    this.mayHaveCri ||= CRI_SIGN.test(bytes.toString('latin1', 0, SAMPLE_BYTES));
    if (!this.isWaiting && !(this.mayHaveCri && hasCriPartial(bytes)) && !hasLongDockerLine(bytes)) return;
    const joined = bytes.toString('latin1').replace(/[^\r\n]+/g, (line) => this.take(line));
    sharedBuffer.length = 0;
    appendTo(sharedBuffer, Buffer.from(joined, 'latin1'));
  }

  private take(whole: string): string {
    const line = whole.slice(afterFiller(whole, 0));
    const part = criPart(line) ?? dockerPart(line);
    const first = part && this.unfinished.get(part.stream);
    if (!part || !(first || part.isPartial)) return whole;
    const joined = !first
      ? part
      : first.text.length > this.maxLine
        ? first
        : { ...first, text: first.text + part.text };
    if (part.isPartial) this.unfinished.set(part.stream, joined);
    else this.unfinished.delete(part.stream);
    return part.isPartial ? ' ' : lineOf(joined);
  }

  /** Removes and returns the lines whose final part never came. */
  takeRest(): Buffer {
    const rest = [...this.unfinished.values()].map((part) => `${lineOf(part)}\n`).join('');
    this.hasLeftLines ||= this.isWaiting;
    this.unfinished.clear();
    return Buffer.from(rest, 'latin1');
  }
}

const lineOf = ({ before, text, after }: Part) => before + text + after;

function hasCriPartial(bytes: Buffer): boolean {
  for (let at = bytes.indexOf(PARTIAL_TAG); at >= 0; at = bytes.indexOf(PARTIAL_TAG, at + 1)) {
    if (/std(?:out|err)$/.test(bytes.toString('latin1', Math.max(0, at - 6), at))) return true;
  }
  return false;
}

/** The search jumps ahead by the length of a partial line, so it reads little of a log with short lines. */
function hasLongDockerLine(bytes: Buffer): boolean {
  for (let start = 0; start + DOCKER_PIECE_BYTES < bytes.length; ) {
    const last = bytes.lastIndexOf(LF, start + DOCKER_PIECE_BYTES);
    if (last < start && bytes.toString('latin1', start, start + DOCKER_OPENING.length + 3).includes(DOCKER_OPENING))
      return true;
    start = (last < start ? bytes.indexOf(LF, start) : last) + 1 || bytes.length;
  }
  return false;
}
