import type { Action } from '../../compile/compiler.js';
import { LF } from '../../core/ascii.js';
import type { Value } from '../../core/value.js';
import type { Expr } from '../../plan/expression.js';
import { exprText } from '../../plan/print.js';
import { ByteBuffer } from '../../scan/byte-buffer.js';
import type { Site } from '../site.js';

/** The action that writes a value's canonical JSON and an LF, which no JSON holds: one part of a key. */
export function appendKeyPart(expr: Expr, out: ByteBuffer, { access }: Site): Action<number> {
  const note = `key ${exprText(expr)}`;
  if (expr.kind !== 'field') {
    // A computed key, such as a time bucket, often repeats.
    const text = new ByteBuffer(out.heap);
    let last: Value;
    const run = (_: number, value: Value) => {
      if (value !== last || text.length === 0) {
        last = value;
        text.truncate(0);
        text.appendCanonical(value);
        text.appendByte(LF);
      }
      out.appendRange(text.start, text.end);
    };
    return { note, args: [expr], run };
  }
  const find = access.locate(expr);
  const { heap, reader } = access.scanner;
  const run = (record: number) => {
    const slot = find(record);
    if (heap.kernel.appendIfCanonical(out.address, slot)) return;
    out.appendCanonical(reader.value(slot));
    out.appendByte(LF);
  };
  return { note, args: [], run };
}
