// The dot commands. Each is defined once, here; `.help` and completion are made from this.

import { didYouMean, UsageError } from '../../core/errors.js';
import { escapeControls } from '../../output/terminal/escape.js';
import { CLOCK } from '../../runtime/event-options.js';
import { FORMATS } from '../option-table.js';
import { onOneLine } from './entries.js';
import { BOUNDS, type Bound, type Investigation, type Question } from './investigation.js';

/** What a command can do. */
export interface Prompt {
  readonly investigation: Investigation;
  ask(question: Question): Promise<void>;
  print(lines: readonly string[]): Promise<void>;
  /** Tells the user something that is no part of an answer. */
  note(text: string): void;
  /** A moment on the day that a time of day stands for. */
  dayOfClock(bound: Bound, clock: string): Promise<number>;
  /** The last question as a shell command. */
  lastCommand(): string;
  quit(): void;
}

interface DotCommand {
  /** What follows its name. Brackets mark what may be left out. */
  readonly takes?: string;
  readonly summary: string;
  run(prompt: Prompt, rest: string): Promise<void> | void;
}

const unquoted = (text: string) => text.replace(/;$/, '').replace(/^(['"])(.*)\1$/, '$2');

function boundCommand(bound: Bound, summary: string): DotCommand {
  return {
    takes: '[TIME]',
    summary,
    async run({ investigation, note, dayOfClock }, rest) {
      if (rest === '') return investigation.narrow({ [bound]: undefined });
      const time = unquoted(rest);
      const now = CLOCK.test(time) ? await dayOfClock(bound, time) : Date.now();
      const moment = investigation.timeText(investigation.setBound(bound, time, now));
      if (!moment.startsWith(time.slice(0, '2027-01-03'.length))) note(`${bound} ${moment}`);
    },
  };
}

function settingsOf(investigation: Investigation): string[] {
  const { narrowing, views, output } = investigation;
  return [
    ...BOUNDS.flatMap((bound) => {
      const moment = narrowing[bound];
      return moment ? `.${bound} ${investigation.timeText(moment)}` : [];
    }),
    ...narrowing.conditions.map((condition) => `.where ${condition}`),
    ...views.map(({ name, query }) => `.view ${name} ${query}`),
    ...(output ? [`.output ${output}`] : []),
  ].map((line) => escapeControls(line));
}

const COMMANDS: Readonly<Record<string, DotCommand>> = {
  where: {
    takes: '[CONDITION]',
    summary: 'keep only these events; alone, drop all conditions',
    run: ({ investigation }, condition) =>
      condition === '' ? investigation.narrow({ conditions: [] }) : investigation.addCondition(condition),
  },
  since: boundCommand('since', 'keep events from a time, such as 09:30 or 15m (ago)'),
  until: boundCommand('until', 'keep events up to a time; alone, each drops its bound'),
  undo: { summary: 'take back the last .where, .since or .until', run: ({ investigation }) => investigation.undo() },
  view: {
    takes: '[NAME QUERY]',
    summary: 'name a query for from; alone, list the views',
    run({ investigation, print }, rest) {
      if (rest === '') return print(settingsOf(investigation).filter((line) => line.startsWith('.view')));
      const [, name, query] = /^(\S+)\s+(?:as\s+)?(.+)$/is.exec(rest) ?? [];
      if (!query) throw new UsageError('.view takes a name and a query', 'for example: .view slow where ms > 1000');
      return investigation.setView(name, query);
    },
  },
  show: { summary: 'list all that is set', run: ({ investigation, print }) => print(settingsOf(investigation)) },
  describe: {
    takes: '[CONDITION]',
    summary: 'list the fields of the events',
    run: ({ ask }, text) => ask({ kind: 'describe', text: onOneLine(text) }),
  },
  contrast: {
    takes: 'CONDITION',
    summary: 'show what sets these events apart from the rest',
    run: ({ ask }, text) => ask({ kind: 'contrast', text: onOneLine(text) }),
  },
  output: {
    takes: '[FORMAT]',
    summary: 'choose a format as -o does; alone, let mql choose',
    run({ investigation }, rest) {
      const format = FORMATS.find((name) => name === unquoted(rest));
      if (rest !== '' && !format)
        throw new UsageError(`there is no format '${rest}'`, didYouMean(rest, FORMATS) ?? `use ${FORMATS.join(', ')}`);
      investigation.output = format;
    },
  },
  command: {
    summary: 'print the last question as a shell command',
    run: ({ print, lastCommand }) => print([lastCommand()]),
  },
  help: { summary: 'show this list', run: ({ print }) => print(help()) },
  quit: { summary: 'leave, as Ctrl-D does', run: ({ quit }) => quit() },
};

export const COMMAND_NAMES = Object.keys(COMMANDS).map((name) => `.${name}`);

function help(): string[] {
  return [
    'Type a query and press Enter, for example: select path, count(*) group by path',
    'Tab completes names and values. Ctrl-C cancels a query.',
    '',
    ...Object.entries(COMMANDS).map(([name, { takes = '', summary }]) => `.${name} ${takes}`.padEnd(24) + summary),
  ];
}

export async function runCommand(prompt: Prompt, typed: string, rest: string): Promise<void> {
  const name = typed.replace(/;$/, '').replace(/^exit$/, 'quit');
  if (!Object.hasOwn(COMMANDS, name))
    throw new UsageError(`there is no command .${name}`, didYouMean(`.${name}`, COMMAND_NAMES) ?? '.help lists them');
  const { takes, run } = COMMANDS[name];
  if (takes === undefined && rest !== '') throw new UsageError(`.${name} takes nothing after it`);
  if (takes?.startsWith('[') === false && rest === '') throw new UsageError(`.${name} needs a ${takes.toLowerCase()}`);
  await run(prompt, rest);
}
