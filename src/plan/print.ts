// Plans as text, close to how a query would say them.

import { toJson } from '../core/json.js';
import type { Path } from '../core/path.js';
import { isList, type Value } from '../core/value.js';
import { OPERATORS } from '../functions/operators.js';
import { writePath } from '../syntax/names.js';
import { type Expr, isHiddenKey, visibleKey } from './expression.js';
import type { Column } from './stages.js';

const MOST_ITEMS_SHOWN = 20;

export function pathText(path: Path): string {
  const [first, ...rest] = path;
  if (first?.kind === 'key' && isHiddenKey(first.key)) return `<${visibleKey(first.key)}>${suffixText(rest)}`;
  return path.length === 0 ? 'e' : writePath(path);
}

function suffixText(path: Path): string {
  return writePath([{ kind: 'key', key: 'x' }, ...path]).slice(1);
}

function valueText(value: Value): string {
  if (typeof value === 'string') return `'${value.replaceAll("'", "''")}'`;
  if (!isList(value)) return toJson(value);
  const more = value.length > MOST_ITEMS_SHOWN ? [`... ${value.length - MOST_ITEMS_SHOWN} more`] : [];
  return `(${[...value.slice(0, MOST_ITEMS_SHOWN).map(valueText), ...more].join(', ')})`;
}

function operandText(expr: Expr): string {
  const isCompound = ['and', 'or', 'arithmetic', 'not', 'any'].includes(expr.kind);
  return isCompound ? `(${exprText(expr)})` : exprText(expr);
}

export function exprText(expr: Expr): string {
  switch (expr.kind) {
    case 'constant':
      return valueText(expr.value);
    case 'field':
      return expr.variable === undefined ? pathText(expr.path) : `$${expr.variable}${suffixText(expr.path)}`;
    case 'element':
      return `$${expr.variable}`;
    case 'origin':
      return `${expr.name}()`;
    case 'computed':
      return `#${expr.index}`;
    case 'access':
      return operandText(expr.target) + suffixText(expr.path);
    case 'call':
      if (!OPERATORS.has(expr.name) || expr.args.length !== 2)
        return `${expr.name}(${expr.args.map(exprText).join(', ')})`;
      return expr.args.map(operandText).join(` ${expr.name} `);
    case 'not':
      return `not ${operandText(expr.operand)}`;
    case 'and':
    case 'or':
      return expr.operands.map(operandText).join(` ${expr.kind} `);
    case 'arithmetic':
      return expr.operands
        .map((operand, i) => (i > 0 ? `${expr.operators[i - 1]} ` : '') + operandText(operand))
        .join(' ');
    case 'case': {
      const branches = expr.branches.map(({ when, result }) => `when ${exprText(when)} then ${exprText(result)}`);
      return `case ${branches.join(' ')} else ${exprText(expr.otherwise)} end`;
    }
    case 'any':
    case 'list': {
      const loops = expr.loops.map(({ over, variable }) => `$${variable} in ${exprText(over)}`).join(', ');
      return expr.kind === 'any' ? `for any ${loops}: ${exprText(expr.body)}` : `[${exprText(expr.body)} for ${loops}]`;
    }
  }
}

export function nameText(name: string): string {
  return pathText([{ kind: 'key', key: name }]);
}

export function columnText(column: Column): string {
  switch (column.kind) {
    case 'star':
      return column.except.length === 0 ? '*' : `* except (${column.except.map(pathText).join(', ')})`;
    case 'prefix':
      return `e[^${valueText(column.prefix)}]`;
    case 'path':
      return exprText(column.value);
    case 'named': {
      const [value, name] = [exprText(column.value), nameText(column.name)];
      return value === name ? name : `${value} as ${name}`;
    }
  }
}
