// `{id: reqId, tags: [a, b]}` is written piece by piece, so that the values copied into it keep their spelling.

import type { Expr } from '../../plan/expression.js';

/** JSON text with gaps, and the expression for each gap. */
export interface Template {
  /** One more than `values`. */
  readonly texts: string[];
  readonly values: Expr[];
}

function keysOf(args: readonly Expr[]): string[] | undefined {
  const keys = args.flatMap((arg, i) =>
    i % 2 === 0 && arg.kind === 'constant' && typeof arg.value === 'string' ? [arg.value] : [],
  );
  return 2 * new Set(keys).size === args.length ? keys : undefined;
}

function add(template: Template, expr: Expr): void {
  const { texts, values } = template;
  const args = expr.kind === 'call' ? expr.args : [];
  const name = expr.kind === 'call' ? expr.name : undefined;
  const keys = name === 'object' ? keysOf(args) : undefined;
  if (!keys && name !== 'list_of') {
    values.push(expr);
    texts.push('');
    return;
  }
  texts[values.length] += keys ? '{' : '[';
  (keys ? args.filter((_, i) => i % 2 === 1) : args).forEach((value, i) => {
    texts[values.length] += (i > 0 ? ',' : '') + (keys ? `${JSON.stringify(keys[i])}:` : '');
    add(template, value);
  });
  texts[values.length] += keys ? '}' : ']';
}

/** Undefined unless the expression builds a list, or an object with known keys. */
export function templateOf(expr: Expr): Template | undefined {
  const template: Template = { texts: [''], values: [] };
  add(template, expr);
  return template.texts[0] === '' ? undefined : template;
}
