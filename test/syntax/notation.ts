import { QueryError } from '../../src/core/errors.js';
import type { Path } from '../../src/core/path.js';
import { parseQuery } from '../../src/syntax/parse.js';
import type { Expression } from '../../src/syntax/tree.js';

/** `<key>`, `{dotted parts}`, `[index]` and `[*]`. */
function showPath(path: Path): string {
  return path
    .map((step) => {
      if (step.kind === 'key') return `<${step.key}>`;
      if (step.kind === 'dotted') return `{${step.parts.join(' ')}}`;
      return step.kind === 'index' ? `[${step.index}]` : '[*]';
    })
    .join('');
}

/** An expression with every grouping spelt out. */
export function show(node: Expression): string {
  const form = (head: string, parts: readonly Expression[]) => `(${[head, ...parts.map(show)].join(' ')})`;
  switch (node.kind) {
    case 'literal':
      if (typeof node.value === 'bigint') return `${node.value}n`;
      return typeof node.value === 'string' ? `«${node.value}»` : String(node.value);
    case 'regex':
      return `/${node.source}/`;
    case 'parameter':
      return `:${node.name}`;
    case 'field':
      return showPath(node.path);
    case 'access':
      return show(node.target) + showPath(node.path);
    case 'list':
      return form('list', node.items);
    case 'call':
      return form(`${node.name}${node.distinct ? ' distinct' : ''}${node.star ? ' *' : ''}`, node.args);
    case 'scalar':
    case 'exists':
      return form(node.kind, []);
    case 'among':
      return form('among', [node.operand]);
    case 'not':
    case 'negate':
      return form(node.kind, [node.operand]);
    case 'and':
    case 'or':
      return form(node.kind, node.operands);
    case 'compare':
      return form(node.operator, [node.left, node.right]);
    case 'between':
      return form('between', [node.operand, node.low, node.high]);
    case 'arithmetic':
      return form(node.operators.join(''), node.operands);
    case 'case': {
      const branches = node.branches.flatMap(({ when, result }) => [when, result]);
      return form('case', node.otherwise ? [...branches, node.otherwise] : branches);
    }
  }
}

export function conditionOf(query: string): Expression {
  const { where } = parseQuery(query);
  if (!where) throw new Error(`no condition in ${query}`);
  return where;
}

/** The error for a query, with the text under its span. */
export function refusal(query: string): { message: string; hint: string; under: string } {
  try {
    parseQuery(query);
  } catch (error) {
    if (!(error instanceof QueryError) || error.query !== query) throw error;
    return { message: error.message, hint: error.hint ?? '', under: query.slice(error.span?.start, error.span?.end) };
  }
  throw new Error(`accepted: ${query.slice(0, 200)}`);
}
