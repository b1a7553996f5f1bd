// What to say of the inputs in which a test of level or time, or a pattern of `--parse`, left events unread.

import { KNOWN_TEXT_LINES, PARSED_LINES, UNINDENTED_FOLLOWERS } from '../kernel/formats/layout.js';
import type { Dashes } from './event-options.js';

const MOST_NAMED = 10;

/** An input that is not empty. */
export interface InputContent {
  readonly name: string;
  /** If false, all its lines were bad. */
  readonly hasEvents: boolean;
  /** Some of its lines were in no known format. */
  readonly hasPlainLines: boolean;
  /** The kinds of line that were met in it, as bits. */
  readonly formatsMet: number;
}

const optionText = (name: string, dashes: Dashes) => (dashes ? dashes + name : `the option ${name}`);

export function namesOf(inputs: readonly InputContent[]): string {
  const names = [...new Set(inputs.map(({ name }) => name))];
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ') + more;
}

/** The options that would help. `sought` is `level`, `time` or `message`, each of which is also an option's name. */
export function unreadAdvice(sought: string, inputs: readonly InputContent[], dashes: Dashes): string {
  const option = (name: string) => optionText(name, dashes);
  return [
    inputs.some(({ hasEvents }) => hasEvents) && `${option(sought)} takes the field or expression that gives it`,
    inputs.some(({ hasPlainLines }) => hasPlainLines) && `${option('parse')} finds fields in plain lines`,
  ]
    .filter(Boolean)
    .join(', and ');
}

/** Gives a hint if `--parse` read only some lines of an input, and the others were no bad lines. */
export function missedLinesHint(inputs: readonly InputContent[], dashes: Dashes): string | undefined {
  const partlyRead = inputs.filter(
    ({ formatsMet }) => formatsMet & PARSED_LINES && formatsMet & (KNOWN_TEXT_LINES | UNINDENTED_FOLLOWERS),
  );
  if (partlyRead.length === 0) return undefined;
  const fate = partlyRead.some(({ formatsMet }) => formatsMet & UNINDENTED_FOLLOWERS)
    ? 'were added to the message before them'
    : 'were read as a usual text log, without its fields';
  return `some lines of ${namesOf(partlyRead)} do not match the pattern of ${optionText('parse', dashes)}, and ${fate}; widen the pattern if they are events of the same kind`;
}
