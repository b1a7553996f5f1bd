// Which source a name reads.
import { QueryError, type Span } from '../../core/errors.js';
import { flatName, keysOfStep, nameStep, type Path } from '../../core/path.js';
import { inside } from '../catalog.js';
import type { Field } from '../expression.js';
import { overlaps } from '../keys.js';
import type { Clause } from '../lower/lowerer.js';
import type { Binding, Relation, Side } from './binding.js';

export interface Qualified {
  readonly name: string;
  readonly side: Side;
  readonly rest: Path;
}

/** Only a bare name can be a source's: `e['b']['x']` is a field of the event. */
function splitName([first, ...later]: Path, span: Span, text: string): { name: string; rest: Path } | undefined {
  if (first?.kind !== 'key' && first?.kind !== 'dotted') return undefined;
  const [name, ...parts] = keysOfStep(first);
  const rest = parts.length > 0 ? [nameStep(parts), ...later] : later;
  const isBare = first.kind === 'dotted' || text.startsWith(name, span.start);
  return isBare && rest.length > 0 && rest[0].kind !== 'index' ? { name, rest } : undefined;
}

export function sideNamed(name: string, sides: readonly Side[]): Side | undefined {
  return sides.findLast((side) => side.qualifies && side.names.includes(name));
}

/** Takes `u.name` apart, if `u` is a source. */
export function qualified(path: Path, span: Span, sides: readonly Side[], binding: Binding): Qualified | undefined {
  const split = splitName(path, span, binding.lowering.text);
  if (!split) return undefined;
  const side = sideNamed(split.name, sides);
  if (side) return { ...split, side };
  if (binding.outerNames.includes(split.name) && !sides.some(({ names }) => names.includes(split.name))) {
    throw new QueryError(
      `a subquery cannot read '${split.name}', a source of the query around it`,
      span,
      `use a join, or KEY in (select KEY ...); for a field named ${split.name}, write e['${split.name}']`,
    );
  }
  return undefined;
}

/** Has every scan of a join look out for a bare name, unless a subquery among its sources may give it. */
export function noteBare(path: Path, sides: readonly Side[]): void {
  const mayGive = ({ seek, headings }: Side) =>
    !seek && (headings?.some(({ name }) => overlaps(flatName(path), name)) ?? true);
  if (!sides.some(mayGive)) for (const { seek } of sides) seek?.(path);
}

export function fieldOf(relation: Relation, path: Path, span: Span, binding: Binding, isOptional = false): Field {
  if (isOptional) return relation.field(path);
  const found = qualified(path, span, relation.sides, binding);
  if (path.length > 0) (found?.side ?? relation).note(found?.rest ?? path);
  return found ? inside(found.side.object, found.rest) : relation.field(path);
}

export function clauseOver(name: string, relation: Relation, binding: Binding): Clause {
  return {
    name,
    field: (path, span, isOptional) => fieldOf(relation, path, span, binding, isOptional),
    origin: (origin) => relation.origin(origin),
  };
}
