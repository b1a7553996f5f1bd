import type { Node } from 'ohm-js';
import { QueryError } from '../core/errors.js';
import { spelledDuration, toMilliseconds } from './durations.js';
import { expressionOf } from './expressions.js';
import { labelOf, signedNumber } from './literals.js';
import type { MqlActionDict } from './mql.ohm-bundle.js';
import { firstToken, ifPresent, isPresent, lastToken, listed, spanOf } from './outline.js';
import { fieldOf } from './paths.js';
import { excerpt } from './quoting.js';
import { readSettings } from './settings.js';
import { fileAsSource } from './slips.js';
import type { Join, Name, OrderKey, Query } from './tree.js';

/** The part of a query that one clause sets. */
export type Clause = Partial<Query>;

export function aliasOf(optional: Node): { alias?: string } {
  return ifPresent(optional, (alias) => ({ alias: labelOf(alias) })) ?? {};
}

function sourceOf(label: Node): Name {
  const source = { name: labelOf(label), span: spanOf(label) };
  const slip = fileAsSource(source.name, source.span);
  if (slip) throw slip;
  return source;
}

function joinOf(join: Node): Join {
  const [_join, source, within, _on, key] = join.children;
  return { source: sourceOf(source), withinMs: durationOf(within), on: fieldOf(key) };
}

function orderKeyOf(key: Node): OrderKey {
  const [expression, direction, nulls, place] = key.children;
  if (isPresent(place) && labelOf(place.child(0)).toLowerCase() !== 'last') {
    const hint = 'to put them first, sort by a test before the value: order by x is null desc, x';
    throw new QueryError('nulls always come last', spanOf(nulls.child(0), place.child(0)), hint);
  }
  return {
    expression: expressionOf(expression),
    descending: ifPresent(direction, lastToken)?.symbol === 'desc',
    nullsFirst: false,
  };
}

function durationOf(duration: Node): number {
  const [minus, amount, optionalUnit] = duration.children;
  const { symbol, text } = firstToken(amount);
  const unit = ifPresent(optionalUnit, labelOf);
  const milliseconds =
    symbol === 'NUMBER'
      ? toMilliseconds(Number(text), unit?.toLowerCase() ?? 's')
      : spelledDuration(text + (unit ?? ''));
  if (milliseconds === undefined || (symbol !== 'NUMBER' && unit !== undefined)) {
    throw new QueryError('this is not a length of time', spanOf(duration), 'write 60 seconds, 500ms, 5m, 1h or 1d');
  }
  if (isPresent(minus) || milliseconds === 0) {
    throw new QueryError('a length of time must be above zero', spanOf(duration));
  }
  if (milliseconds > Number.MAX_SAFE_INTEGER) throw new QueryError('this length of time is too long', spanOf(duration));
  return milliseconds;
}

function countOf(number: Node, least: number, what: string): number {
  const count = signedNumber(number);
  if (Number.isInteger(count) && count >= least) return count;
  throw new QueryError(`${what} must be a whole number, ${least} or more`, spanOf(number));
}

export const clauseActions: MqlActionDict<Clause> = {
  clause_where: (_where, condition) => ({ where: expressionOf(condition) }),
  clause_having: (_having, condition) => ({ having: expressionOf(condition) }),
  clause_from: (_from, first, _commas, rest, joins) => ({
    from: { kind: 'sources', sources: listed(first, rest).map(sourceOf), span: spanOf(first) },
    joins: joins.children.map(joinOf),
  }),
  clause_subquery: (_from, _open, query, _close, _alias) => ({
    from: { kind: 'query', query: query.query(), span: spanOf(query) },
  }),
  clause_group: (_group, _by, first, _commas, rest) => ({ groupBy: listed(first, rest).map(expressionOf) }),
  clause_order: (_order, _by, first, _commas, rest) => ({ orderBy: listed(first, rest).map(orderKeyOf) }),
  clause_limit(_limit, count) {
    const { symbol, text } = firstToken(count);
    return {
      limit: symbol === 'PARAMETER' ? { name: text.slice(1), span: spanOf(count) } : countOf(count, 0, 'a limit'),
    };
  },
  clause_unnest(_unnest, primary, alias) {
    const list = expressionOf(primary);
    if (list.kind !== 'field' && list.kind !== 'call' && list.kind !== 'access') {
      throw new QueryError(
        "'unnest' takes a field or a call",
        list.span,
        'write unnest items, or unnest items as item',
      );
    }
    return { unnests: [{ list, ...aliasOf(alias) }] };
  },
  clause_countWindow(_window, _open, number, _close) {
    return { window: { kind: 'count', size: countOf(number, 1, "a window's size"), span: spanOf(this) } };
  },
  clause_timeWindow(_window, size, shift, _on, time) {
    const sizeMs = durationOf(size);
    const shiftMs = ifPresent(shift, durationOf) ?? sizeMs;
    const on = ifPresent(time, expressionOf);
    return {
      window: { kind: 'time', sizeMs, shiftMs, ...(on && { on }), fills: false, isSession: false, span: spanOf(this) },
    };
  },
  clause_percent(_sample, number, sign) {
    const percent = signedNumber(number);
    if (percent < 0 || percent > 100) throw new QueryError('a sample is from 0% to 100%', spanOf(number, sign));
    return { sample: { kind: 'percent', percent, span: spanOf(this) } };
  },
  clause_settings(_sample, object) {
    const settings = readSettings(firstToken(object).text, spanOf(object));
    return { sample: { kind: 'settings', settings, span: spanOf(this) } };
  },
  clause_anomaly(_anomaly, method, value, alpha, beta) {
    const name = labelOf(method);
    if (name.toLowerCase() !== 'mad') {
      const hint = 'write anomaly mad PATH ALPHA BETA';
      throw new QueryError(`unknown anomaly method '${excerpt(name)}'`, spanOf(method), hint);
    }
    return { anomaly: { value: expressionOf(value), alpha: signedNumber(alpha), beta: signedNumber(beta) } };
  },
};
