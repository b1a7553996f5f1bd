// Guesses at what was meant by a field that no event had.

import { nearest } from '../core/errors.js';
import { parseJson } from '../core/json.js';
import { flatName, type Path } from '../core/path.js';
import { elementsOf, isList, isObject, keysOf, type Value } from '../core/value.js';
import { pathText } from '../plan/print.js';
import { quote } from '../syntax/lex/quoting.js';

const MOST_PATHS = 5000;
const MOST_DEPTH = 8;

function addPaths(value: Value, path: Path, paths: Map<string, Path>): void {
  if (path.length > 0) paths.set(flatName(path), path);
  if (path.length >= MOST_DEPTH || paths.size >= MOST_PATHS) return;
  if (isObject(value)) for (const key of keysOf(value)) addPaths(value[key], [...path, { kind: 'key', key }], paths);
  else if (isList(value)) addPaths(elementsOf(value)[0], [...path, { kind: 'each' }], paths);
}

/** The paths in some events, by their flat names. */
export function pathsIn(sample: readonly string[]): Map<string, Path> {
  const paths = new Map<string, Path>();
  for (const event of sample) addPaths(parseJson(event), [], paths);
  return paths;
}

function nearestPath(name: string, paths: ReadonlyMap<string, Path>): Path | undefined {
  const names = [...paths.keys()];
  const lastPart = `.${name.toLowerCase().split('.').at(-1)}`;
  return paths.get(nearest(name, names) ?? names.find((known) => `.${known.toLowerCase()}`.endsWith(lastPart)) ?? '');
}

export function missingFieldAdvice(
  name: string,
  standsAs: 'text' | 'condition' | undefined,
  paths: ReadonlyMap<string, Path>,
): string {
  const terms = name.split('-');
  if (terms.length > 1 && terms.every((term) => /^\d+$/.test(term) || paths.has(term)))
    return `a subtraction needs spaces: ${terms.join(' - ')}`;
  const meant = nearestPath(name, paths);
  const quoting = 'and put the whole query in double quotes, so that the shell keeps them';
  if (standsAs === 'text')
    return `if it is text, quote it as ${quote(name)} ${quoting}${meant ? `, or did you mean ${pathText(meant)}?` : ''}`;
  if (meant) return `did you mean ${pathText(meant)}?`;
  return standsAs === 'condition'
    ? `to search for it, quote it as ${quote(name)} ${quoting}`
    : '--describe lists the fields';
}
