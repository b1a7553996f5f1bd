// Plans window functions.
import { columnField } from '../catalog.js';
import { call, type Expr, identityOf } from '../expression.js';
import type { Over } from '../tree.js';
import type { Exchanges, Flow } from './flow.js';
import { flowFrom } from './flow.js';
import type { Own, RowShape, WindowCall } from './pipeline.js';

/** Partitions the rows by hash, so that each partition is sorted and worked out on one thread. */
export function partitionedOver(over: Own<Over>, given: Flow, carried: readonly Expr[], exchanges: Exchanges): Flow {
  const { partitionBy, orderBy, per, top } = over;
  const values: Expr[] = [];
  const placeOf = (value: Expr) => {
    const known = values.findIndex((other) => identityOf(other) === identityOf(value));
    return known < 0 ? values.push(value) - 1 : known;
  };
  const calls = over.calls.map((one): WindowCall => {
    const { unit, from, to, isTimed } = one.frame;
    const hasDistance = unit === 'range' && [from, to].some((edge) => edge !== 'unbounded' && edge !== 0);
    const [key] = orderBy;
    const measured = hasDistance ? placeOf(isTimed ? call('epoch_ms', key.value) : key.value) : 0;
    return { ...one, values: one.args.map(placeOf), measure: { value: measured, sign: key?.descending ? -1 : 1 } };
  });
  for (const value of carried) placeOf(value);
  const partitions = [...(per === undefined ? [] : [columnField(per)]), ...partitionBy];
  const shape: RowShape = { key: { kind: 'sort', partitions, parts: orderBy }, values, isOrdered: !given.orderedBy };
  const input = exchanges.end(
    given,
    top === undefined ? { kind: 'partition', shape } : { kind: 'top rows', shape, top },
  );
  return flowFrom({ kind: 'over', input, values, calls, top, isPerWindow: per !== undefined }, { orderedBy: [] });
}
