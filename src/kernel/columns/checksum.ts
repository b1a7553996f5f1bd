// Tells damaged bytes of an index from good ones. Four lanes run side by side, since each multiplication waits for the last.

import { byteAt } from '../bytes';
import { MIXER, mixed } from '../hash/row-table';

export function checksum(p: usize, length: usize, seed: u32): i32 {
  const end = p + length;
  let a: u64 = MIXER + seed;
  let b: u64 = length;
  let c: u64 = 1;
  let d: u64 = 2;
  for (; p + 32 <= end; p += 32) {
    a = mixed(a, load<u64>(p));
    b = mixed(b, load<u64>(p, 8));
    c = mixed(c, load<u64>(p, 16));
    d = mixed(d, load<u64>(p, 24));
  }
  for (; p + 8 <= end; p += 8) a = mixed(a, load<u64>(p));
  for (; p < end; p++) b = mixed(b, byteAt(p));
  return i32(mixed(mixed(mixed(mixed(a, 0), b), c), d));
}
