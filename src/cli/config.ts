// Reads default options from the file that `--config` or $MQL_CONFIG names. As in ripgrep's file, each line is one
// argument, without the spaces around it, and a line that starts with `#` is a comment.

import { MqlError, UsageError } from '../core/errors.js';
import { zonesOf } from '../core/query-zones.js';
import { checkLinePattern } from '../formats/patterns/scanner.js';
import { namedFieldsOf } from '../plan/named-fields.js';
import { eventOptionsOf } from '../runtime/event-options.js';
import { type Arguments, parseArguments } from './arguments.js';
import { OPTIONS } from './option-table.js';
import { readText } from './request.js';

/** These say what one command does or reads, so a default would spoil every other command. */
const NO_DEFAULTS = new Set(
  `query-file source describe contrast interactive queries tag index drop-index emit-state merge explain explain-code
  config no-config help functions completions version`.split(/\s+/),
);
/** States hold no events for these to choose from. */
const NOT_FOR_MERGE = ['since', 'until'];

interface Default {
  readonly name: string;
  readonly value?: string;
  /** The option as one argument. */
  readonly word: string;
  readonly place: string;
}

function at<T>(place: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof MqlError) error.message = `${place}: ${error.message}`;
    throw error;
  }
}

/** `nextLine` gives the value of an option that stands alone on its line. */
function optionOf(line: string, nextLine: () => string | undefined): Omit<Default, 'place'> {
  const [, flag, rest] = /^(--[^=\s]+|-[^-])(.*)$/s.exec(line) ?? [];
  if (!flag) throw new UsageError(`'${line}' is not an option`, 'the file holds options only, such as --zone=local');
  const entry = OPTIONS.find(({ name, short }) => flag === `--${name}` || flag === `-${short}`);
  if (!entry) parseArguments([flag]);
  if (!entry || NO_DEFAULTS.has(entry.name))
    throw new UsageError(`${flag} cannot be a default`, 'give it on the command line');
  const { name } = entry;
  if (!entry.value) {
    if (rest !== '') throw new UsageError(`${flag} takes no value`, 'write one option or comment a line');
    return { name, word: flag };
  }
  if (/^\s/.test(rest))
    throw new UsageError(
      `a space follows ${flag}`,
      `write --${name}=${entry.value}, or put the value on the next line`,
    );
  const value = rest === '' ? nextLine() : rest.replace(/^=/, '');
  if (value === undefined || (rest === '' && /^--[a-z]/.test(value))) throw new UsageError(`${flag} needs a value`);
  // No pattern can match if a quote stands before its `^`.
  if (name === 'parse' && /^['"]\^/.test(value))
    throw new UsageError(`the pattern of ${flag} is in quotes`, 'a config file takes no shell quotes');
  return { name, value, word: `--${name}=${value}` };
}

function defaultsIn(path: string): Default[] {
  const text = at('cannot read the config file', () => readText(path));
  const lines = text
    .split(/\r\n?|\n/)
    .map((line, index) => ({ line: line.trim(), place: `${path}:${index + 1}` }))
    .filter(({ line }) => line !== '' && !line.startsWith('#'))
    .values();
  const defaults: Default[] = [];
  for (const { line, place } of lines) {
    const option = at(place, () => optionOf(line, () => lines.next().value?.line));
    at(place, () => parseArguments([...defaults.map(({ word }) => word), option.word]));
    defaults.push({ ...option, place });
  }
  return defaults;
}

/** Checks the values that the parser passes on unread, while their line is still known. */
function checkValue({ word }: Default, { params }: Arguments): void {
  const args = parseArguments([word]);
  zonesOf(args);
  eventOptionsOf(args, Date.now(), '--');
  namedFieldsOf({ ...args, params }, '--');
  args.parse?.forEach(checkLinePattern);
}

/** Whether the command line sets the same thing, or asks for what the default would refuse once the query is read. */
function isOverruled({ name, value = '' }: Default, args: Arguments): boolean {
  const isGiven = (name: string) => args.given.some((option) => option.name === name);
  if (name === 'arg' || name === 'argjson') return Object.hasOwn(args.params, value.split('=')[0]);
  if (name === 'before-context' || name === 'after-context') return isGiven(name) || isGiven('context');
  if (name === 'output' && value === 'original' && ['merge', 'describe', 'contrast', 'queries'].some(isGiven))
    return true;
  return isGiven(name) || (isGiven('merge') && NOT_FOR_MERGE.includes(name));
}

function goesWith({ word }: Default, argv: readonly string[]): boolean {
  try {
    parseArguments([word, ...argv]);
    return true;
  } catch (error) {
    if (error instanceof UsageError) return false;
    throw error;
  }
}

/** Adds the defaults to `given`, which `argv` gave. A default that cannot go with the command line is left out. */
export function withDefaults(path: string, argv: readonly string[], given: Arguments): Arguments {
  try {
    const kept = defaultsIn(path).filter((option) => !isOverruled(option, given) && goesWith(option, argv));
    const args = parseArguments([...kept.map(({ word }) => word), ...argv]);
    for (const option of kept) at(option.place, () => checkValue(option, args));
    return args;
  } catch (error) {
    // The help must work while the file is broken, since it says how to mend it.
    if (given.help || given.functions || given.version || given.completions) return given;
    throw error;
  }
}
