// Writes a row's members by a program that the caller lays out once.

import { CLOSE_OBJECT, COLON, OPEN_OBJECT } from '../../core/ascii';
import { appendByte, appendLabel, appendMember, appendValue, reserve, setEnd } from '../buffer';
import { byteAt } from '../bytes';
import {
  BUFFER_END,
  BUFFER_START,
  MEMBER_BYTES,
  MEMBER_IN_CELL,
  MEMBER_IN_RECORD,
  MEMBER_OPEN,
  RECORD_HEADER_BYTES,
  RECORD_KEY,
} from '../layout';
import { slotKind, slotLength, slotStart } from '../slots';

/** The words of one instruction, in order. */
@unmanaged
class Member {
  action: i32;
  /** A slot's offset in the record, or the address of a word that holds a slot's address. */
  source: usize;
  label: usize;
  labelLength: usize;
  /** A value of a lower kind is left out. */
  leastKind: i32;
}

/** `prefix` is a byte to write before the members, and `suffix` up to two after them, the first in its low byte. */
export function appendMembers(
  buffer: usize,
  program: usize,
  end: usize,
  record: usize,
  prefix: i32,
  suffix: i32,
): void {
  if (prefix) appendByte(buffer, prefix);
  for (let at = program; at < end; at += MEMBER_BYTES) {
    const member = changetype<Member>(at);
    const action = member.action;
    if (action <= MEMBER_IN_CELL) {
      const slot = action === MEMBER_IN_RECORD ? record + member.source : load<u32>(member.source);
      if (slotKind(slot) < member.leastKind) continue;
      appendMember(buffer, member.label, member.labelLength, slot);
    } else if (action === MEMBER_OPEN) {
      member.source = load<u32>(buffer, BUFFER_END) - load<u32>(buffer, BUFFER_START);
      appendLabel(buffer, member.label, member.labelLength);
      appendByte(buffer, OPEN_OBJECT);
    } else if (byteAt(load<u32>(buffer, BUFFER_END) - 1) !== OPEN_OBJECT) {
      appendByte(buffer, CLOSE_OBJECT);
    } else {
      // An object that stayed empty is taken back, to where the instruction that opened it noted.
      setEnd(buffer, load<u32>(buffer, BUFFER_START) + changetype<Member>(at - member.source).source);
    }
  }
  const to = reserve(buffer, 2);
  store<u16>(to, suffix);
  setEnd(buffer, to + usize(suffix > 0) + usize(suffix > 0xff));
}

/** Adds the members whose records, with no paths in them, lie from `record` to `end` to the open object. */
export function appendScannedMembers(buffer: usize, record: usize, end: usize): void {
  for (; record < end; record += RECORD_HEADER_BYTES) {
    appendLabel(buffer, slotStart(record + RECORD_KEY), slotLength(record + RECORD_KEY));
    appendByte(buffer, COLON);
    appendValue(buffer, record);
  }
}
