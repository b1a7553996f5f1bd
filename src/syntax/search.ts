import type { Expression } from './tree.js';

/** Whether a query, or any part of its tree, holds such a field or call. */
export function mentions(node: unknown, test: (found: Expression & { kind: 'field' | 'call' }) => boolean): boolean {
  if (typeof node !== 'object' || node === null) return false;
  return (isFieldOrCall(node) && test(node)) || Object.values(node).some((part) => mentions(part, test));
}

function isFieldOrCall(node: object): node is Expression & { kind: 'field' | 'call' } {
  return 'kind' in node && (node.kind === 'field' || node.kind === 'call');
}
