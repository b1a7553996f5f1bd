import type { LogStyle } from '../core/log-style.js';
import { memberIn } from '../functions/search.js';
import { type InputSpec, nameOf } from '../input/open.js';
import type { Expr } from '../plan/expression.js';
import { demandedTexts, searchedTexts, testsWholeText } from '../plan/prefilter/demands.js';
import { sourcesOf } from '../view/log-style.js';

function soughtIn(condition: Expr): readonly string[] {
  if (condition.kind === 'and' || condition.kind === 'or') return condition.operands.flatMap(soughtIn);
  const testsText = condition.kind === 'call' && testsWholeText(condition);
  // The view colours a key apart from its value, so of a `key=value` the value is marked.
  const searched = searchedTexts(condition).flatMap((text) => [text, memberIn(text)?.value ?? text]);
  return [...searched, ...(testsText ? demandedTexts(condition).flat() : [])];
}

export function logStyleOf(
  conditions: readonly Expr[],
  inputs: readonly InputSpec[],
  looks: Pick<LogStyle, 'hasColour' | 'keepsJson'>,
): LogStyle {
  const hasSeveral = inputs.length > 1 || inputs.some((spec) => spec.kind === 'file' && spec.isWatched);
  // A directory that is watched stands for names that start with its own.
  const names = inputs.map((spec) =>
    spec.kind === 'file' && spec.isWatched ? spec.path.replace(/\/?$/, '/') : nameOf(spec),
  );
  return { ...looks, searched: conditions.flatMap(soughtIn), sources: hasSeveral ? sourcesOf(names) : undefined };
}
