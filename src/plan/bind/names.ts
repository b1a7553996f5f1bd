// Resolves a name to a source: the one that qualifies it, the one whose events have it, or one of an outer query.

import { startsWithBatchKey } from '../../core/batch-kinds.js';
import { QueryError, type Span } from '../../core/errors.js';
import { flatName, keyPath, keysOfStep, leadingKeys, nameStep, type Path } from '../../core/path.js';
import { columnField } from '../catalog.js';
import { overlaps } from '../column-names.js';
import { ifThen } from '../conditions.js';
import { call, type Expr, identityOf } from '../expression.js';
import type { Clause } from '../lower/lowerer.js';
import { pathText } from '../print.js';
import type { SampleOptions } from '../samples.js';
import { typed, typeOf } from '../types.js';
import type { Binding, OuterQuery, Relation, Side } from './binding.js';
import { combined, fieldIn, isSettled, isUnseen, type Presence } from './schema.js';

export interface Qualified {
  readonly name: string;
  readonly side: Side;
  readonly rest: Path;
}

/** Splits `u.name` into `u` and `name`. Only a plain or double-quoted word can name a source, so `e['u'].name` stays. */
export function splitName([first, ...later]: Path, span: Span, text: string): { name: string; rest: Path } | undefined {
  if (first?.kind !== 'key' && first?.kind !== 'dotted') return undefined;
  const [name, ...parts] = keysOfStep(first);
  const rest = parts.length > 0 ? [nameStep(parts), ...later] : later;
  const isBare = first.kind === 'dotted' || text[span.start] === '"' || text.startsWith(name, span.start);
  return isBare && rest.length > 0 && rest[0].kind !== 'index' ? { name, rest } : undefined;
}

export function sideNamed(name: string, sides: readonly Side[]): Side | undefined {
  return sides.findLast(({ names }) => names.includes(name));
}

/** Takes `u.name` apart, if `u` is a source and not a key of that source's events. */
export function qualified(path: Path, span: Span, sides: readonly Side[], binding: Binding): Qualified | undefined {
  const split = splitName(path, span, binding.lowering.text);
  const side = split && sideNamed(split.name, sides);
  if (!side) return undefined;
  if (side.isAliased) return { ...split, side };
  const asKey = side.schema.presence(path, { mayBeSilent: sides.length > 1 });
  if (sides.length === 1) return isSettled(asKey) ? undefined : { ...split, side };
  // In a join, as in SQL, a source's own field comes before a member of its key of the same name.
  return asKey === 'present' && side.schema.presence(split.rest) !== 'present' ? undefined : { ...split, side };
}

/** The sources of a join that may have a bare name. If one was seen to have it, those whose samples lack it are left out. */
export function candidatesOf(path: Path, sides: readonly Side[], sampling?: SampleOptions): Side[] {
  // The right side's copy of a key of `using` adds nothing, unless the left side may be absent.
  const isCopy = ({ shared }: Side) =>
    !shared?.isOuter && shared?.paths.some((key) => flatName(key) === flatName(path));
  const found = sides
    .filter((side) => !isCopy(side))
    .map((side) => ({ side, presence: side.schema.presence(path, sampling) }));
  const isSeen = found.some(({ presence }) => presence === 'present');
  // A stream whose first events lack the name is ruled out in favour of one that has sent nothing yet.
  const isSilent = found.some(({ presence }) => presence === 'unknown');
  const isRuledOut = (presence: Presence) =>
    isSeen ? isUnseen(presence) : isSilent && presence === 'unseen in stream';
  const candidates = found.filter(
    ({ presence }) => presence !== 'absent' && presence !== 'empty' && !isRuledOut(presence),
  );
  return (candidates.length > 0 ? candidates : found.filter(({ presence }) => presence === 'empty')).map(
    ({ side }) => side,
  );
}

/** Reads a bare name from one source. If a later event of another has the name too, the run fails rather than guess. */
export function readFromSource(side: Side, path: Path, sides: readonly Side[]): Expr {
  for (const other of sides) if (other !== side) other.schema.guard(path, side.names[0] ?? 'a subquery');
  side.note(path);
  return fieldIn(side, path);
}

/**
 * The one source to which a filter on a bare name can be pushed down, if there is one. There is none if that would put
 * a guard on a stream, because a guard can end the run.
 */
export function sourceOfFiltered(path: Path, sides: readonly Side[]): Side | undefined {
  const [holder, second] = path.length > 0 ? candidatesOf(path, sides) : [];
  const wouldGuardStream = () =>
    sides.some((side) => side !== holder && side.schema.presence(path) === 'unseen in stream');
  return holder && !second && !wouldGuardStream() ? holder : undefined;
}

export function ambiguousName(path: Path, span: Span, cause: string, moreAdvice = ''): QueryError {
  const name = pathText(path);
  const hint = `give each source an alias, and write the one that you mean before the name, as in a.${name}${moreAdvice}`;
  return new QueryError(`cannot tell which source ${name} is a field of: ${cause}`, span, hint);
}

/**
 * Asks every scan of a join to watch for a bare name, so that a hint can say if none has it. That is needless if a
 * sample has the name or a subquery may give it. A batch's key is noted anyway, since naming it keeps the batch whole.
 */
export function noteBare(path: Path, sides: readonly Side[]): void {
  const mayGive = ({ seek, headings }: Side) =>
    !seek && (headings?.some(({ name }) => overlaps(flatName(path), name)) ?? true);
  const isSeen = ({ schema, keepsQualifier }: Side) => !keepsQualifier && schema.presence(path) === 'present';
  const isWanted = sides.some(isSeen) ? startsWithBatchKey(path) : !sides.some(mayGive);
  if (isWanted) for (const { seek } of sides) seek?.(path);
}

function outerRelations(outer: OuterQuery | undefined): Relation[] {
  return outer ? [outer.relation, ...outerRelations(outer.outer)] : [];
}

/** Whether a name in a subquery reads the row around it. As in SQL, the subquery's own sources come first. */
export function isOuterName(
  path: Path,
  span: Span,
  own: Pick<Relation, 'sides' | 'schema'>,
  binding: Binding,
): boolean {
  const around = outerRelations(binding.outer);
  if (around.length === 0 || path.length === 0) return false;
  const qualifier = splitName(path, span, binding.lowering.text)?.name;
  if (qualifier !== undefined && sideNamed(qualifier, own.sides)) return false;
  if (around.some(({ sides }) => qualified(path, span, sides, binding))) return true;
  // A query that reads the same input as the subquery has no name that the subquery lacks.
  const others = around
    .map(({ schema }) => schema)
    .filter(({ onlyInput }) => onlyInput === undefined || !own.schema.inputs.includes(onlyInput));
  const isOwn = (presence: Presence) => isSettled(presence) || presence === 'empty';
  if (others.length === 0) return false;
  const first = own.schema.presence(path);
  if (binding.outer && first === 'empty' && combined(others).presence(path) === 'present')
    binding.outer.mayBeRead = true;
  if (isOwn(first)) return false;
  const outer = combined(others).presence(path, { searchesAll: true });
  if (outer === 'absent' || outer === 'pending') return false;
  const inner = own.schema.presence(path, { searchesAll: true });
  if (isOwn(inner)) return false;
  if (inner === 'absent') return true;
  if (outer === 'empty' || (inner === 'unknown' && outer !== 'present')) return false;
  if (inner === 'unknown' || outer !== 'present')
    throw ambiguousName(path, span, 'the subquery and the query around it may both have it');
  own.schema.guard(path, 'the query around the subquery');
  return true;
}

/** A column that stands for a value of the row around a subquery. */
export function outerField(path: Path, span: Span, { outer, catalog }: Binding): Expr {
  if (!outer) throw new TypeError('no query is around this one');
  const value = outer.field(path, span);
  const known = [...outer.values].find(([, other]) => identityOf(other.value) === identityOf(value));
  const id = known?.[0] ?? catalog.add(flatName(path));
  if (!known) outer.values.set(id, { value, span });
  return typed(columnField(id), typeOf(value));
}

/** Resolves `web.ms` in `from web`. It reads inside the event's own key `web` if there is one, and else the event's `ms`. */
function eventOrSource(path: Path, rest: Path, relation: Relation): Expr {
  const operands = leadingKeys(path).map((key) => call('has', relation.field(keyPath(key))));
  return ifThen({ kind: 'or', operands }, relation.field(path), relation.field(rest));
}

/** Resolves a name. `isOptional` marks a field that the user did not name, such as a key that `time()` tries. */
export function fieldOf(relation: Relation, path: Path, span: Span, binding: Binding, isOptional = false): Expr {
  if (isOptional || path.length === 0) return relation.field(path);
  if (isOuterName(path, span, relation, binding)) return outerField(path, span, binding);
  const { sides } = relation;
  const found = qualified(path, span, sides, binding);
  const split = splitName(path, span, binding.lowering.text);
  const lone = split && sides.length === 1 && !sides[0].isAliased ? sideNamed(split.name, sides) : undefined;
  const asKey = lone?.schema.presence(path);
  if (asKey !== 'pending') (found?.side ?? relation).note(found?.rest ?? path);
  if (split && lone && asKey !== 'absent' && relation.schema === lone.schema)
    return eventOrSource(path, split.rest, relation);
  return found ? fieldIn(found.side, found.rest) : relation.field(path);
}

/** Like `fieldOf`, but ties a join's bare name to one source if it can, so that a filter can reach that source's scan. */
export function filteredField(relation: Relation, path: Path, span: Span, binding: Binding): Expr {
  const { sides, isJoin } = relation;
  const isBare = isJoin && !qualified(path, span, sides, binding) && !isOuterName(path, span, relation, binding);
  const side = isBare && sourceOfFiltered(path, sides);
  return side ? readFromSource(side, path, sides) : fieldOf(relation, path, span, binding);
}

export function clauseOver(name: string, relation: Relation, binding: Binding): Clause {
  return {
    name,
    field: (path, span, isOptional) => fieldOf(relation, path, span, binding, isOptional),
    origin: (origin) => relation.origin(origin),
    searched: relation.searched,
  };
}
