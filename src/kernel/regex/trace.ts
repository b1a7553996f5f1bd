// Notes which bytes of a text some matches depend on: how far they looked, and where they told one digit from another.
// Any text that is the same up to there, but for its other digits, gives the same matches.

import { LAST_ASCII } from '../../core/ascii';
import {
  ASSERT,
  FORK,
  FORK_NEXT_CLASS,
  FORK_OTHER_CLASS,
  LITERAL,
  LITERAL_BYTES,
  LITERAL_LENGTH,
  RUN,
  RUN_CLASS,
  RUN_MAX,
} from '../../core/regex-layout';
import { byteAt, isDigit, isLineEnd } from '../bytes';
import { EACH_BYTE } from '../json/numbers';
import { isInClass } from './classes';

export const MOST_TRACED: usize = 96;
/** For each place in the text, 255 if a digit there must stay the same, and else 0. */
export const EXACT_PLACES = memory.data(i32(MOST_TRACED), 16);

export let isTracing = false;
/** How many bytes have been looked at. It is above MOST_TRACED if the matches depend on more, or on the text's end. */
export let reach: usize = 0;

export function startTrace(): void {
  memory.fill(EXACT_PLACES, 0, MOST_TRACED);
  isTracing = true;
  reach = 0;
}

export function endTrace(): void {
  isTracing = false;
}

export function spoilTrace(): void {
  isTracing = false;
  reach = MOST_TRACED + 1;
}

/** Whether a class has some digits but not all. Their bits are the fourth of its first ten bytes. */
function tellsDigitsApart(set: usize): bool {
  const count = popcnt(load<u64>(set) & (EACH_BYTE * 8)) + popcnt<u64>(load<u16>(set, 8) & 0x808);
  return count !== 0 && count !== 10;
}

function look(start: usize, p: usize, end: usize, isExact: bool): void {
  if (p >= end || p - start >= MOST_TRACED || byteAt(p) > LAST_ASCII || isLineEnd(byteAt(p))) spoilTrace();
  else {
    reach = max(reach, p - start + 1);
    if (isExact) store<u8>(EXACT_PLACES + p - start, 255);
  }
}

function lookAtLiteral(step: usize, start: usize, p: usize, end: usize): void {
  for (let i: usize = 0; i < load<u32>(step, LITERAL_LENGTH); i++) {
    const wanted = byteAt(step + LITERAL_BYTES + i);
    look(start, p + i, end, isDigit(wanted));
    if (byteAt(p + i) !== wanted) break;
  }
}

/** Notes all that an instruction may look at, before it runs at `p`. */
export function traceStep(program: usize, step: usize, start: usize, p: usize, end: usize): void {
  const operation = load<i32>(step);
  if (operation === RUN) {
    const set = program + load<u32>(step, RUN_CLASS);
    // An unbounded run's limit is the greatest number.
    for (let left = load<u32>(step, RUN_MAX); left && isTracing; left--, p++) {
      look(start, p, end, tellsDigitsApart(set));
      if (!isTracing || !isInClass(set, p, end)) break;
    }
  }
  if (operation === RUN || operation === LITERAL) lookAtLiteral(step, start, p, end);
  else if (operation === ASSERT) look(start, p, end, false);
  else if (operation === FORK) {
    const next = program + load<u32>(step, FORK_NEXT_CLASS);
    look(start, p, end, tellsDigitsApart(next) || tellsDigitsApart(program + load<u32>(step, FORK_OTHER_CLASS)));
  }
}
