// The plan rules, in the order that they run. Each keeps the rows and their order.
import type { Catalog } from '../catalog.js';
import { identityOf } from '../expression.js';
import type { Tree } from '../tree.js';
import { dropUnused, withoutIdleNodes } from './prune.js';
import { pushFilters } from './push-filters.js';
import { pushNeedles } from './push-needles.js';
import { resolveFields } from './resolve-fields.js';
import { shareRepeats } from './share.js';
import { dropSorts, fuseTop } from './sorts.js';

const RULES: readonly (readonly [string, (tree: Tree, catalog: Catalog) => Tree])[] = [
  ['drop unused columns', dropUnused],
  ['push fields', (tree, catalog) => dropUnused(resolveFields(tree, catalog))],
  ['push filters', (tree) => dropUnused(pushFilters(tree))],
  ['drop unused sorts', (tree) => dropUnused(dropSorts(tree))],
  ['top-N', fuseTop],
  ['share repeated expressions', shareRepeats],
];

/** Notes in `fired` the rules that changed the tree. Without it, none is applied. */
export function optimize(bound: Tree, catalog: Catalog, fired: Set<string> | undefined): Tree {
  let tree: Tree = { root: withoutIdleNodes(bound.root), columns: bound.columns };
  if (!fired) return pushNeedles(tree);
  let before = identityOf(tree);
  for (const [name, rule] of RULES) {
    tree = rule(tree, catalog);
    const after = identityOf(tree);
    if (after !== before) fired.add(name);
    before = after;
  }
  return pushNeedles(tree);
}
