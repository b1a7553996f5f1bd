// Tests that match less than their writers often think. They are found in the syntax, where `like` is still `like`.

import { textsOf } from '../../functions/operators.js';
import { quote } from '../../syntax/lex/quoting.js';
import type { Expression } from '../../syntax/tree.js';

const DATE = /^\d{4}-\d\d-\d\d$/;

type Test = Expression & { readonly kind: 'compare' | 'literal' };

/** Only the tests whose wider match would let more events through. */
function testsIn(condition: Expression | undefined): Test[] {
  if (condition?.kind === 'and' || condition?.kind === 'or') return condition.operands.flatMap(testsIn);
  return condition?.kind === 'compare' || condition?.kind === 'literal' ? [condition] : [];
}

function narrownessOf(test: Test): string | undefined {
  if (test.kind === 'literal') {
    return typeof test.value === 'string' && /[|*]|\\[dsw]/.test(test.value)
      ? "a string alone is searched for as it stands; write 'a' or 'b', or raw() =~ /pattern/"
      : undefined;
  }
  const { operator, right } = test;
  const [text] = right.kind === 'regex' ? [right.source] : right.kind === 'literal' ? textsOf(right.value) : [];
  if (text === undefined) return undefined;
  if (operator === '==~' && !/^(?:\(\?\w+\))?(?:\^|\.\*).*(?:\$|\.\*)$/s.test(text)) {
    return `==~ must match the whole text; =~ /${text}/ looks anywhere in it`;
  }
  if ((operator === 'like' || operator === 'ilike') && !text.includes('%')) {
    const pattern = text.includes('*') ? text.replaceAll('*', '%') : `%${text}%`;
    return `${operator} must match the whole text, with % for any run: ${operator} ${quote(pattern)}`;
  }
  if (operator.endsWith('like') && /^\d{4}-\d\d-\d\d \d/.test(text))
    return `${operator} goes by the spelling, which may have a T after the date; >= and < compare times`;
  if (operator === '==' && /^[\d.]+\.\d+\/\d+$/.test(text))
    return `for a range of addresses, write in_cidr(x, ${quote(text)})`;
  if (operator === '==' && DATE.test(text)) return 'a date alone is its midnight; select a day with >= and <';
  return undefined;
}

/** What to tell of a condition if it matches nothing. */
export function narrowTestOf(where: Expression | undefined): string | undefined {
  return testsIn(where).map(narrownessOf).find(Boolean);
}
