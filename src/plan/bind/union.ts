import { QueryError, type Span } from '../../core/errors.js';
import { keysOfStep, nameStep } from '../../core/path.js';
import type { Query } from '../../syntax/tree.js';
import { columnField, Projection } from '../catalog.js';
import { type Column, type Heading, isSpread, namedColumn, starOf } from '../columns.js';
import type { Binding, Bound } from './binding.js';

/** Columns pair up by position and take the first query's names. Rows of `select *` stay as they are. */
export function bindUnion(queries: readonly Query[], span: Span, binding: Binding): Bound {
  const { catalog } = binding;
  const parts = queries.map((query) => binding.bind(query, binding));
  const first = parts[0].headings;
  const inputs = parts.map(({ root, columns, headings }, i) => {
    if (first && headings && headings.length !== first.length) {
      throw new QueryError(
        `the queries of a union need the same number of columns, but these have ${first.length} and ${headings.length}`,
        queries[i].select[0]?.span ?? span,
        'select null for a column that one of them lacks',
      );
    }
    const projection = new Projection(root, catalog);
    const row = first && headings ? columns.map((column, at) => renamed(column, headings[at], first[at])) : columns;
    return { input: projection.node, values: [projection.define('row', { row })] };
  });
  const id = catalog.add('row', 'view');
  // A renamed column is flat, and a dotted name finds it either way.
  const headings = first?.map(({ name, path }) => ({
    name,
    path: path.length > 1 ? [nameStep(path.flatMap(keysOfStep))] : path,
    isGroupKey: false,
  }));
  return {
    root: { kind: 'union', columns: [id], inputs },
    columns: [starOf(columnField(id))],
    headings: parts.every((part) => part.headings) ? headings : undefined,
  };
}

function renamed(column: Column, own: Heading | undefined, wanted: Heading | undefined): Column {
  if (!wanted || isSpread(column) || own?.name === wanted.name) return column;
  return namedColumn(wanted.name, column.value, column.kind === 'named' && column.keepsNull);
}
