// Finds the pattern that reads a line of a text log. formats/patterns/ has the patterns, and loads them on first use.

import { COLON, SPACE, ZERO } from '../../core/ascii';
import { digitLanes, lanesEqual } from '../bytes';
import { loadPatterns } from '../host';
import { Cursor } from '../json/cursor';
import { matchPattern } from '../regex/match';
import { matchCombined } from './combined-log';
import { forgetHeaders, Header, keepHeader, knownHeader, recallCaptures } from './headers';
import { ACCESS_LINES, DATED_LINES, PARSED_LINES, PATTERN_LINES, PREFIXED_LINES } from './layout';
import { afterNames, endsInDockerTime, prefixEnd, sureEnd } from './prefix';

const GREATER = 0x3e;

/** Its fields follow it. */
@unmanaged
export class LinePattern {
  next: usize;
  kind: i32;
  program: usize;
  /** A program that the line must not match, or 0. */
  unless: usize;
  captures: usize;
  unlessCaptures: usize;
  /** The captures of an entry's first line, while the lines after it are matched. */
  heldCaptures: usize;
  /** Where a record has the slot of `text`, or 0. */
  textOffset: u32;
  /** A bit for each group that gives the level. */
  levelGroups: u32;
  /** It has a field for a message, which may run over several lines. */
  takesMessage: u32;
  fieldCount: u32;
}

/** Where the text that `patternOfLine` matched starts, which is after any prefix. */
export let entryStart: usize = 0;

/** The line that ends an entry usually starts the next, so its match is kept for the decoder. */
let matchedLine: usize = 0;
let matchedPattern: usize = 0;

/** Must be called before other text is scanned, which may lie at the same address. */
// @inline
export function forgetMatch(): void {
  matchedLine = 0;
  accessLine = 0;
}

/** The last line that `accessLineEnd` read, and its end. */
let accessLine: usize = 0;
let accessEnd: usize = 0;

/** Returns the end of a usual line of an access log, having set the captures of `cursor.accessPattern`; or 0. */
// @inline
export function accessLineEnd(cursor: Cursor, line: usize): usize {
  if (!cursor.accessPattern) return 0;
  if (line !== accessLine) {
    matchedLine = 0;
    accessLine = line;
    accessEnd = matchCombined(line, changetype<LinePattern>(cursor.accessPattern).captures);
  }
  return accessEnd;
}

/** Every known format has a clock such as `10:00:01` or `270103 100001`, or the `>1` of RFC 5424. These lanes may start one. */
// @inline
export function signsOfFormat(p: usize): v128 {
  const block = v128.load(p);
  const clocks = v128.and(lanesEqual(block, COLON), lanesEqual(v128.load(p + 3), COLON));
  const digits = v128.and(v128.and(digitLanes(block), digitLanes(v128.load(p + 5))), digitLanes(v128.load(p + 7)));
  const bareClocks = v128.and(digits, lanesEqual(v128.load(p + 6), SPACE));
  return v128.or(
    v128.or(clocks, bareClocks),
    v128.and(lanesEqual(block, GREATER), lanesEqual(v128.load(p + 1), ZERO + 1)),
  );
}

/** This spares most plain text, and most lines of a stack trace, a try of each pattern. */
function mayBeKnown(p: usize, end: usize): bool {
  for (; p < end; p += 16) if (v128.any_true(signsOfFormat(p))) return true;
  return false;
}

/** The first pattern of these kinds that matches the text, with its captures set; or 0. */
export function patternOf(cursor: Cursor, kinds: i32, start: usize, end: usize): usize {
  entryStart = start;
  forgetMatch();
  if (!mayBeKnown(start, end)) kinds &= PARSED_LINES;
  if (!kinds) return 0;
  if (!cursor.patterns) {
    cursor.patterns = loadPatterns(changetype<usize>(cursor));
    forgetHeaders();
  }
  const header = knownHeader(cursor.patterns, kinds, start, end);
  const found = header ? changetype<Header>(header).pattern : firstMatching(cursor, kinds, start, end);
  // Address 0 reads as a pattern without a program.
  const pattern = changetype<LinePattern>(found);
  if (!header) keepHeader(cursor.patterns, kinds, start, found, pattern.program, pattern.captures);
  else if (found) recallCaptures(header, start, pattern.program, pattern.captures);
  return found;
}

function firstMatching(cursor: Cursor, kinds: i32, start: usize, end: usize): usize {
  for (let at = cursor.patterns; at; at = changetype<LinePattern>(at).next) {
    const pattern = changetype<LinePattern>(at);
    if (!(pattern.kind & kinds) || !matchPattern(pattern.program, start, end, pattern.captures)) continue;
    // These options may read an access log's line in another way.
    if (pattern.kind === ACCESS_LINES && !cursor.anyPrefix && !(cursor.lineKinds & PARSED_LINES))
      cursor.accessPattern = at;
    if (!pattern.unless || !matchPattern(pattern.unless, start, end, pattern.unlessCaptures)) return at;
  }
  return 0;
}

/** Works as `patternOf` does, for a line that may have a container tool's prefix. */
export function patternOfLine(cursor: Cursor, kinds: i32, start: usize, end: usize): usize {
  if (start === matchedLine && changetype<LinePattern>(matchedPattern).kind & kinds) return matchedPattern;
  if (!(cursor.lineKinds & PREFIXED_LINES) || prefixEnd(start) === start) return patternOf(cursor, kinds, start, end);
  const pattern = patternOf(cursor, kinds, sureEnd, end);
  if (pattern || !afterNames || afterNames === sureEnd) return pattern;
  const dated = patternOf(cursor, kinds, afterNames, end);
  // Docker puts its time before every line, those of a stack trace too, so that time starts an entry only with a level.
  return dated && endsInDockerTime && afterNames < sureEnd && isOnlyDated(changetype<LinePattern>(dated)) ? 0 : dated;
}

function isOnlyDated(pattern: LinePattern): bool {
  if (pattern.kind !== DATED_LINES) return false;
  for (let group = pattern.levelGroups; group; group &= group - 1)
    if (load<u32>(pattern.captures + 8 * ctz(group))) return false;
  return true;
}

/** Whether a known pattern or `--parse` reads the line. */
export function startsTextEntry(cursor: Cursor, start: usize, end: usize): bool {
  forgetMatch();
  matchedPattern = patternOfLine(cursor, cursor.lineKinds & PATTERN_LINES, start, end);
  if (matchedPattern) matchedLine = start;
  return matchedPattern !== 0;
}
