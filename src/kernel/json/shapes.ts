// Most logs have a few shapes of line, which differ only in their values. A shape is learnt from a line that `walk`
// found valid, as a chain of steps: some fixed text (`","status":`), then perhaps a value. Shapes share their first
// steps. A line that follows a chain to its end is valid, and its slots are filled, with no key ever looked at.

import { CLOSE_OBJECT, OPEN_OBJECT, QUOTE } from '../../core/ascii';
import { byteAt, differsFromPadded, isDigit, leadingLanes } from '../bytes';
import {
  ASCII_STRING,
  CONTAINER,
  ESCAPED_STRING,
  RECORD_SHAPE,
  SHAPE_STEP_BYTES,
  SLOT_START,
  UTF8_STRING,
} from '../layout';
import { fillSlot, slotKind, slotStart } from '../slots';
import { Cursor } from './cursor';
import { unsignedNumberEnd } from './numbers';
import { childOf, childOfEscaped, PathNode } from './paths';
import { nextStop } from './stops';
import { plainTextEnd, unusualKind, unusualStringEnd } from './strings';
import { skipSpace, stringEnd, walkInside } from './walk';

/** Memory is zero at address 0, so a missing step reads as one of this kind. */
const DEAD_END = 0;
/** The text ends with a string's opening quote. Its closing quote starts the next step's text. */
const STRING = 1;
/** Any value follows. */
const VALUE = 2;
/** The text goes on in the next step. */
const TEXT = 3;
/** The text ends with a brace of a wanted object. */
const OPEN = 4;
const CLOSE = 5;
const END = 6;

const TEXT_BYTES: usize = 16;
const DEEPEST_LEARNT = 32;

@unmanaged
class Step {
  /** Padded with zeros. */
  text: v128;
  length: u32;
  kind: i32;
  next: usize;
  slotOffset: u32;
  /** The step to try if the text differs. Longer texts come first. */
  other: usize;
  branch: usize;
  depth: i32;
  /** Never the same for two steps. */
  serial: i32;
}

/** Copies of the cursor's fields: reaching those would take a register from the loop, which seldom needs them. */
let passesUtf8 = 0;
let utf8Strings = 0;

export function startShapes(cursor: Cursor): void {
  passesUtf8 = cursor.passesUtf8;
  utf8Strings = cursor.utf8Strings;
}

export function endShapes(cursor: Cursor): void {
  cursor.utf8Strings = utf8Strings;
}

function checkedKind(kind: i32, p: usize, end: usize): i32 {
  return kind === ASCII_STRING && plainTextEnd(p) !== end ? UTF8_STRING : kind;
}

/** Gives the end of the object at `start`, or 0 if it has no known shape. */
export function followShape(first: usize, stops: usize, start: usize, record: usize): usize {
  let p = start;
  let step = changetype<Step>(first);
  let hasOtherObject = false;
  while (true) {
    if (differsFromPadded(p, step.text)) {
      step = changetype<Step>(step.other);
      continue;
    }
    // Two fields to a load: each load costs a bounds check.
    const lengthAndKind = load<u64>(changetype<usize>(step), offsetof<Step>('length'));
    const nextAndSlot = load<u64>(changetype<usize>(step), offsetof<Step>('next'));
    const kind = i32(lengthAndKind >> 32);
    const slotOffset = usize(nextAndSlot >> 32);
    p += usize(lengthAndKind);
    if (kind === STRING) {
      let end = nextStop(stops, p);
      let stringKind = ASCII_STRING;
      if (byteAt(end) !== QUOTE) {
        end = unusualStringEnd(end);
        if (!end--) return 0;
        stringKind = unusualKind;
        utf8Strings += i32(stringKind === UTF8_STRING);
      }
      if (slotOffset) {
        if (passesUtf8) stringKind = checkedKind(stringKind, p, end);
        fillSlot(record + slotOffset, stringKind, p - 1, end + 1);
      }
      p = end;
    } else if (kind === VALUE) {
      const slot = slotOffset ? record + slotOffset : 0;
      if (isDigit(byteAt(p))) {
        p = unsignedNumberEnd(p, slot);
      } else {
        p = walkInside(p, slot, step.branch, record, step.depth);
        if (p && byteAt(p - 1) === CLOSE_OBJECT) hasOtherObject = true;
      }
      if (!p) return 0;
    } else if (kind === END) {
      fillSlot(record, CONTAINER, start, p);
      store<i32>(record, hasOtherObject ? 0 : step.serial, RECORD_SHAPE);
      return p;
    } else if (kind === OPEN) {
      store<u32>(record + slotOffset, p - 1, SLOT_START);
    } else if (kind === CLOSE) {
      fillSlot(record + slotOffset, CONTAINER, slotStart(record + slotOffset), p);
    } else if (kind === DEAD_END) {
      return 0;
    }
    step = changetype<Step>(usize(nextAndSlot));
  }
}

/** While a line is learnt: where its next step is to be linked, or 0 once learning has been given up. */
let link: usize = 0;
let textStart: usize = 0;
let lineNumber = 0;
let stepsMade = 0;
const keySlot = memory.data(16, 16);

/** Adds the shape of a valid object. A shape that is given up half-way is harmless: no line reaches an end by it. */
export function learnShape(cursor: Cursor, start: usize): void {
  link = changetype<usize>(cursor) + offsetof<Cursor>('firstStep');
  textStart = start;
  lineNumber++;
  addSteps(cursor, learnObject(cursor, start, cursor.root, 1), END, 0, 0, 0);
}

function learnObject(cursor: Cursor, open: usize, node: usize, depth: i32): usize {
  let p = skipSpace(open + 1);
  while (byteAt(p) !== CLOSE_OBJECT) {
    const keyEnd = stringEnd(p, keySlot);
    const length = keyEnd - p - 2;
    let child: usize = 0;
    if (node)
      child = slotKind(keySlot) === ESCAPED_STRING ? childOfEscaped(node, p + 1, length) : childOf(node, p + 1, length);
    if (child) {
      // A repeated key must clear what its first use found, which only `walk` does.
      if (changetype<PathNode>(child).lastLearnt === lineNumber) link = 0;
      changetype<PathNode>(child).lastLearnt = lineNumber;
    }
    p = skipSpace(learnValue(cursor, skipSpace(skipSpace(keyEnd) + 1), child, depth));
    if (byteAt(p) !== CLOSE_OBJECT) p = skipSpace(p + 1);
  }
  return p + 1;
}

function learnValue(cursor: Cursor, p: usize, node: usize, depth: i32): usize {
  const slotOffset = node ? changetype<PathNode>(node).slotOffset : 0;
  const branch = node && changetype<PathNode>(node).firstChild ? node : 0;
  if (byteAt(p) === OPEN_OBJECT && depth < DEEPEST_LEARNT) {
    if (node) addSteps(cursor, p + 1, OPEN, slotOffset, 0, 0);
    const end = learnObject(cursor, p, branch, depth + 1);
    if (node) addSteps(cursor, end, CLOSE, slotOffset, 0, 0);
    return end;
  }
  const isString = byteAt(p) === QUOTE;
  addSteps(cursor, p + usize(isString), isString ? STRING : VALUE, slotOffset, branch, depth);
  const end = walkInside(p, 0, 0, 0, depth);
  textStart = end - usize(isString);
  return end;
}

function addSteps(cursor: Cursor, textEnd: usize, kind: i32, slotOffset: u32, branch: usize, depth: i32): void {
  // A full block before any value is also the start of a longer text before a string, so it is a step of its own.
  while (textEnd - textStart + usize(kind === VALUE) > TEXT_BYTES) addStep(cursor, TEXT_BYTES, TEXT, 0, 0, 0);
  addStep(cursor, textEnd - textStart, kind, slotOffset, branch, depth);
}

function addStep(cursor: Cursor, length: usize, kind: i32, slotOffset: u32, branch: usize, depth: i32): void {
  const text = leadingLanes(textStart, length);
  textStart += length;
  if (!link) return;
  let step = changetype<Step>(load<u32>(link));
  while (changetype<usize>(step) && step.length >= length && v128.any_true(v128.xor(step.text, text))) {
    link = changetype<usize>(step) + offsetof<Step>('other');
    step = changetype<Step>(step.other);
  }
  if (!changetype<usize>(step) || step.length < length) {
    const other = changetype<usize>(step);
    if (cursor.freeStep === cursor.stepsEnd) {
      link = 0;
      return;
    }
    step = changetype<Step>(cursor.freeStep);
    cursor.freeStep += SHAPE_STEP_BYTES;
    step.text = text;
    step.length = length;
    step.kind = kind;
    step.next = 0;
    step.slotOffset = slotOffset;
    step.other = other;
    step.branch = branch;
    step.depth = depth;
    step.serial = ++stepsMade;
    store<u32>(link, changetype<usize>(step));
  }
  link = step.kind === kind ? changetype<usize>(step) + offsetof<Step>('next') : 0;
}
