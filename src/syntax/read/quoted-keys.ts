// In SQL "a" is a field, but here it is a string, by which every row would group and sort alike.

import { keyPath } from '../../core/path.js';
import { refuseSlip } from '../../core/slips.js';
import { quotedField } from '../lex/slips.js';
import { writePath } from '../names.js';
import type { Expression, Query, SelectItem } from '../tree.js';
import { mentions } from '../tree.js';

/** Refuses `"a"`, and a constant made of it such as `lower("a")`. */
export function refuseQuotedName(node: Expression, text: string, consequence: string): void {
  let inner: Expression | undefined = node;
  while (inner?.kind === 'call')
    inner = inner.args.findLast((arg) => arg.kind === 'call' || text[arg.span.start] === '"');
  if (inner?.kind !== 'literal' || text[inner.span.start] !== '"') return;
  if (mentions(node, (found) => found.kind === 'field' || found.args.length === 0)) return;
  const name = String(inner.value);
  refuseSlip(quotedField(name, writePath(keyPath(name)), inner.span, consequence));
}

/** What a key stands for, if it is a column's number or alias. */
function columnOf(key: Expression, select: readonly SelectItem[], text: string): Expression | undefined {
  if (key.kind !== 'literal' && key.kind !== 'field') return key;
  const name = key.kind === 'literal' ? key.value : text.slice(key.span.start, key.span.end);
  const item =
    typeof name === 'number' ? select[name - 1] : select.find((it) => it.kind === 'column' && it.alias === name);
  if (item?.kind === 'column') return item.expression;
  // A string such as "COUNT(*)" may name a column too, which the planner knows.
  return String(name).includes('(') ? undefined : key;
}

export function refuseQuotedKeys({ select, groupBy, groupByAll, orderBy }: Query, text: string): void {
  const refuse = (key: Expression, consequence: string) => {
    const column = columnOf(key, select, text);
    if (column) refuseQuotedName(column, text, consequence);
  };
  const all = groupByAll ? select.flatMap((item) => (item.kind === 'column' ? [item.expression] : [])) : [];
  for (const key of [...groupBy, ...all]) refuse(key, 'all events would be one group');
  for (const { expression } of orderBy) refuse(expression, 'nothing would be sorted');
}
