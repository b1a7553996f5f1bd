import { backtrackingLimit, leadingRun } from './backtracking.js';
import { isAny } from './charset.js';
import type { Engine } from './engine.js';
import { prefilter, type TextTest } from './literal-test.js';
import { Re2Engine } from './re2-engine.js';
import { requiredTextsOf } from './required-texts.js';
import { contains, hasGroup, type Node } from './tree.js';
import { V8Engine } from './v8-engine.js';

/** Picks, for each text, the fastest engine that is sure to take linear time on it. */
export class Matcher {
  /** May be used as it is on texts up to `directLimit` long. If it throws, `run` still has the answer. */
  readonly direct: V8Engine;
  readonly directLimit: number;
  private careful?: CarefulPlan;

  constructor(private readonly tree: Node) {
    const run = leadingRun(tree);
    // A pattern that opens with `.*` would retry the whole text from each start, which is slow even on short texts.
    const startsOnce = run !== undefined && isAny(run);
    this.direct = new V8Engine(tree);
    this.directLimit = startsOnce || keepsOldCaptures(tree) ? -1 : backtrackingLimit(tree);
  }

  /** Does a job with an engine that is safe for this text, or gives `noMatch` if the text cannot match. */
  run<T>(text: string, job: (engine: Engine, text: string) => T, noMatch: T): T {
    this.careful ??= carefulPlan(this.tree);
    const { mayMatch, v8, v8Limit, re2 } = this.careful;
    if (!mayMatch(text)) return noMatch;
    if (text.length <= v8Limit) {
      try {
        return job(v8, text);
      } catch {
        // V8 ran out of stack, which re2js does not need.
      }
    }
    return job(re2, text);
  }
}

interface CarefulPlan {
  readonly mayMatch: TextTest;
  readonly v8: Engine;
  readonly v8Limit: number;
  readonly re2: Engine;
}

function carefulPlan(tree: Node): CarefulPlan {
  const run = leadingRun(tree);
  return {
    mayMatch: prefilter(requiredTextsOf(tree)),
    v8: new V8Engine(tree, run),
    v8Limit: keepsOldCaptures(tree) ? -1 : backtrackingLimit(tree, run),
    re2: new Re2Engine(tree),
  };
}

/** A group that a later round of a loop skips keeps its text in Java and re2js. JavaScript clears it. */
function keepsOldCaptures(tree: Node): boolean {
  const skipsGroup = (node: Node) =>
    (node.kind === 'choice' || (node.kind === 'repeat' && node.min === 0)) && hasGroup(node);
  return contains(tree, (node) => node.kind === 'repeat' && node.max > 1 && contains(node.body, skipsGroup));
}
