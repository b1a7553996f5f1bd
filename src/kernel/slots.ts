import { KIND_BITS, KIND_MASK, SLOT_START } from './layout';

// @inline
export function fillSlot(slot: usize, kind: i32, start: usize, end: usize): void {
  store<u64>(slot, (u64(start) << 32) | u64((u32(end - start) << KIND_BITS) | kind));
}

// @inline
export function slotKind(slot: usize): i32 {
  return load<u32>(slot) & KIND_MASK;
}

// @inline
export function slotStart(slot: usize): usize {
  return load<u32>(slot, SLOT_START);
}

// @inline
export function slotLength(slot: usize): usize {
  return load<u32>(slot) >>> KIND_BITS;
}
