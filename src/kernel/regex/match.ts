// A backtracking machine for the programs that core/regex-layout.ts describes. It counts the work that it has to undo,
// and once that outgrows the text it keeps a visited set, so its time is linear in the text for every pattern.

import {
  ACCEPT,
  ASSERT,
  ASSERT_PLACE,
  FORK,
  FORK_NEXT_CLASS,
  FORK_OTHER,
  FORK_OTHER_CLASS,
  FORK_ROW,
  LITERAL,
  LITERAL_BYTES,
  LITERAL_LENGTH,
  NEXT,
  PROGRAM_ENTRY,
  PROGRAM_GROUPS,
  PROGRAM_HAS_EMPTY_LOOP,
  PROGRAM_LEADING_RUN,
  PROGRAM_ROWS,
  PROGRAM_SKIPPED,
  RUN,
  RUN_CLASS,
  RUN_MAX,
  RUN_MIN,
  RUN_ROW,
  RUN_SAVE_END,
  RUN_SAVE_START,
  SAVE,
  SAVE_OFFSET,
  UNBOUNDED,
} from '../../core/regex-layout';
import { byteAt, firstLane, lanesEqual } from '../bytes';
import { allocate, release } from '../memory';
import { characterEnd, isInClass, runEnd, runStart } from './classes';
import { patternExhausted } from './host';
import { isAtPlace } from './places';
import { isTracing, spoilTrace, traceStep } from './trace';
import { forgetVisits, MOST_BYTES, startVisits, visit } from './visited';

const FAILED: usize = 0;
/** A frame is an instruction and a position to go back to, or the complement of a capture's offset and its old value. */
const FRAME_BYTES: usize = 8;
/** Work is counted in bytes. A failure costs those that are given back, and this many more. */
const FAILURE_COST = 8;
const ALLOWANCE_PER_BYTE = 16;
const LEAST_ALLOWANCE = 1024;

let stack: usize = 0;
let stackBytes: usize = 0;
/** How much more work may be undone without the visited set. */
let allowance: i64 = 0;
let keepsVisits = false;

/**
 * Finds the leftmost match. Writes the addresses of each group's start and end at `captures + 8 * group`, or two zeros
 * if the group took no part.
 */
export function matchPattern(program: usize, start: usize, end: usize, captures: usize): bool {
  startMatching(program, start, end);
  return search(program, start, start, end, captures);
}

// @inline
export function startMatching(program: usize, start: usize, end: usize): void {
  allowance = i64(end - start) * ALLOWANCE_PER_BYTE + LEAST_ALLOWANCE;
  keepsVisits = false;
  if (load<u32>(program, PROGRAM_HAS_EMPTY_LOOP)) keepVisits(program, start, end);
}

/** After `startMatching`, finds a match from the last one's end or later. All of a text's matches take linear time. */
export function nextMatch(program: usize, start: usize, from: usize, end: usize, captures: usize): bool {
  if (keepsVisits) forgetVisits(from);
  return search(program, start, from, end, captures);
}

function keepVisits(program: usize, start: usize, end: usize): void {
  keepsVisits = true;
  startVisits(load<u32>(program, PROGRAM_ROWS), start, end);
}

function search(program: usize, start: usize, from: usize, end: usize, captures: usize): bool {
  const isAnchored = load<u32>(program, PROGRAM_SKIPPED) === 0;
  if (isTracing && !isAnchored) spoilTrace();
  if (isTracing) return tracedMatchAt(program, start, end, captures);
  while (true) {
    if (!isAnchored) from = likelyStart(program, from, end);
    if (matchAt(program, start, from, end, captures)) return true;
    if (isAnchored || from >= end) return false;
    const leadingRun = load<u32>(program, PROGRAM_LEADING_RUN);
    from = max(characterEnd(from, end), leadingRun ? runEnd(program + leadingRun, from, end) : from);
  }
}

/** Passes over places at which no match can start. */
// @inline
function likelyStart(program: usize, from: usize, end: usize): usize {
  const entry = program + load<u32>(program, PROGRAM_ENTRY);
  const leadingRun = load<u32>(program, PROGRAM_LEADING_RUN);
  const isRunFirst = leadingRun !== 0 && load<i32>(entry) === RUN && load<i32>(entry, RUN_MAX) === UNBOUNDED;
  if (!(isRunFirst || load<i32>(entry) === LITERAL) || load<u32>(entry, LITERAL_LENGTH) === 0)
    return runEnd(program + load<u32>(program, PROGRAM_SKIPPED), from, end);
  // In `(\d+)ms` the literal is rarer than a digit, so it is found first.
  const literal = likelyLiteral(entry, from, end);
  return isRunFirst ? runStart(program + leadingRun, from, literal) : literal;
}

/** The first place that has a literal's first and last bytes, or `end`. */
// @inline
function likelyLiteral(step: usize, p: usize, end: usize): usize {
  const last = load<u32>(step, LITERAL_LENGTH) - 1;
  const firstByte = byteAt(step + LITERAL_BYTES);
  const lastByte = byteAt(step + LITERAL_BYTES + last);
  for (; p < end; p += 16) {
    const lanes = v128.and(lanesEqual(v128.load(p), firstByte), lanesEqual(v128.load(p + last), lastByte));
    if (!v128.any_true(lanes)) continue;
    p += firstLane(lanes);
    break;
  }
  return min(p, end);
}

function matchAt(program: usize, start: usize, from: usize, end: usize, captures: usize): bool {
  return runFrom(program, start, from, end, captures, false);
}

function tracedMatchAt(program: usize, start: usize, end: usize, captures: usize): bool {
  return runFrom(program, start, start, end, captures, true);
}

// @inline
function runFrom(program: usize, start: usize, from: usize, end: usize, captures: usize, traces: bool): bool {
  for (let group = load<u32>(program, PROGRAM_GROUPS) - 1; group > 0; group--) store<u64>(captures + 8 * group, 0);
  let next = load<i32>(program, PROGRAM_ENTRY);
  let p = from;
  let depth: usize = 0;
  while (true) {
    const step = program + next;
    next = load<i32>(step, NEXT);
    if (traces && isTracing) traceStep(program, step, start, p, end);
    // An instruction that succeeds continues the loop, and one that fails leaves the switch.
    switch (load<i32>(step)) {
      case ACCEPT:
        store<u32>(captures, from);
        store<u32>(captures, p, 4);
        return true;
      case LITERAL:
        if (!hasLiteral(step, p, end)) break;
        p += load<u32>(step, LITERAL_LENGTH);
        continue;
      case RUN: {
        const set = program + load<u32>(step, RUN_CLASS);
        const before = p;
        const least = load<u32>(step, RUN_MIN);
        if (load<i32>(step, RUN_MAX) === UNBOUNDED && least <= 1 && !keepsVisits) {
          p = runEnd(set, p, end);
          if (p - before < least) break;
        } else {
          const after = countedRunEnd(step, set, p, end);
          if (after === FAILED) break;
          p = after;
        }
        if (!hasLiteral(step, p, end)) break;
        depth = save(depth, captures, load<i32>(step, RUN_SAVE_START), before);
        depth = save(depth, captures, load<i32>(step, RUN_SAVE_END), p);
        p += load<u32>(step, LITERAL_LENGTH);
        continue;
      }
      case FORK: {
        if (keepsVisits && !visit(load<u32>(step, FORK_ROW), p)) break;
        const other = load<i32>(step, FORK_OTHER);
        if (p < end && !isInClass(program + load<u32>(step, FORK_NEXT_CLASS), p, end)) next = other;
        else if (p === end || isInClass(program + load<u32>(step, FORK_OTHER_CLASS), p, end))
          depth = push(depth, other, p);
        continue;
      }
      case SAVE:
        depth = save(depth, captures, load<i32>(step, SAVE_OFFSET), p);
        continue;
      case ASSERT:
        if (isAtPlace(load<i32>(step, ASSERT_PLACE), start, p, end)) continue;
        break;
    }
    let resumed = from;
    for (next = -1; next < 0 && depth > 0; ) {
      depth -= FRAME_BYTES;
      next = load<i32>(stack + depth);
      if (next < 0) store<u32>(captures + ~next, load<u32>(stack + depth, 4));
      else resumed = load<u32>(stack + depth, 4);
    }
    allowance -= i64(p - resumed) + FAILURE_COST;
    if (allowance < 0 && !keepsVisits) keepVisits(program, start, end);
    if (next < 0) return false;
    p = resumed;
  }
}

// @inline
function hasLiteral(step: usize, p: usize, end: usize): bool {
  const length = load<u32>(step, LITERAL_LENGTH);
  return u32(ctz(load<u64>(p) ^ load<u64>(step, LITERAL_BYTES))) >= 8 * length && p + length <= end;
}

/** Gives the stack's new depth. Offset 0 is the match's start, which is written last, so saving there does no harm. */
// @inline
function save(depth: usize, captures: usize, offset: i32, p: usize): usize {
  if (depth && offset) depth = push(depth, ~offset, load<u32>(captures + offset));
  store<u32>(captures + offset, p);
  return depth;
}

/** Takes a run by characters. Gives where it ends, or FAILED. */
// @inline
function countedRunEnd(step: usize, set: usize, p: usize, end: usize): usize {
  const least = load<i32>(step, RUN_MIN);
  const most = load<i32>(step, RUN_MAX);
  let count = 0;
  for (const counted = most === UNBOUNDED ? least : most; count < counted && p < end && isInClass(set, p, end); count++)
    p = characterEnd(p, end);
  if (count < least) return FAILED;
  return most === UNBOUNDED ? restOfRun(load<u32>(step, RUN_ROW), set, p, end) : p;
}

function restOfRun(row: usize, set: usize, p: usize, end: usize): usize {
  if (!keepsVisits) return runEnd(set, p, end);
  for (; visit(row, p); p = characterEnd(p, end)) {
    if (p === end || !isInClass(set, p, end)) return p;
  }
  return FAILED;
}

// @inline
function push(depth: usize, what: i32, value: usize): usize {
  if (depth === stackBytes) growStack();
  store<i32>(stack + depth, what);
  store<u32>(stack + depth, value, 4);
  return depth + FRAME_BYTES;
}

function growStack(): void {
  if (stackBytes >= MOST_BYTES) patternExhausted();
  const bytes = max<usize>(2 * stackBytes, 4096);
  const grown = allocate(bytes);
  memory.copy(grown, stack, stackBytes);
  if (stack) release(stack);
  stack = grown;
  stackBytes = bytes;
}
