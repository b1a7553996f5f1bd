// `mql -i` asks many questions of the same logs: from a keyboard, or from the lines of standard input.

import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import { isTerminal, STDIN } from '../../output/standard.js';
import { withCancelCheck } from '../../system/cancellation.js';
import type { Arguments } from '../arguments.js';
import { Status } from '../execute.js';
import type { Reporter } from '../reporter.js';
import { Answers } from './answers.js';
import { BackgroundIndex } from './background-index.js';
import { COMMAND_NAMES } from './commands.js';
import { Completer } from './completion.js';
import { commandIn, EntryReader, onOneLine } from './entries.js';
import { History } from './history.js';
import { Inputs } from './inputs.js';
import { Keyboard } from './keyboard.js';
import { labelOf } from './label.js';
import { showOverview } from './overview.js';

const GREETING = 'Type a query, or .help. Tab completes, and Ctrl-D leaves.\n';
/** The opening screen waits this long for a pipe to end. */
const OPENING_WAIT_MS = 1000;
/** People type these without the dot. To test a field of such a name, they write `where exit`. */
const BARE_COMMAND = /^\s*(help|quit|exit)[\s;]*$/i;
const CONTINUATION = '...> ';

export async function runPrompt(args: Arguments, reporter: Reporter): Promise<number> {
  const inputs = new Inputs(args);
  const answers = new Answers(args, inputs);
  try {
    if (!isTerminal(STDIN) && !inputs.readsStandardInput) return await answerScript(answers, inputs);
    await converse(answers, inputs, args, reporter);
    return Status.done;
  } finally {
    inputs.close();
  }
}

/** Stops at the first error, since the later answers would be wrong after a `.where` that was refused. */
async function answerScript(answers: Answers, inputs: Inputs): Promise<number> {
  const reader = new EntryReader();
  let worst: number = Status.done;
  await inputs.ended();
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    const entry = reader.add(line);
    if (entry !== undefined) worst = Math.max(worst, await answers.answer(entry));
    if (worst > Status.noRows || answers.hasQuit) return worst;
  }
  return Math.max(worst, await answers.answer(reader.take()));
}

function recalled(entry: string): string {
  const command = commandIn(entry);
  if (!entry.includes('\n')) return entry.trim();
  return command ? `.${command.name} ${onOneLine(command.rest)}` : onOneLine(entry);
}

async function converse(answers: Answers, inputs: Inputs, args: Arguments, reporter: Reporter): Promise<void> {
  const { investigation, silent: ask } = answers;
  const index = BackgroundIndex.start(inputs.list(), args);
  answers.index = index.option;
  const completer = new Completer(ask);
  const keyboard = new Keyboard((line) => {
    const views = [...investigation.views.map(({ name }) => name), ...args.sources.keys()];
    return index.pausedDuring(() => completer.complete(line, { commands: COMMAND_NAMES, views }));
  });
  const history = new History(reporter.warn);
  const reader = new EntryReader();
  const label = (columns: number) => (reader.isContinuing ? CONTINUATION : labelOf(investigation, columns));
  const throwIfCancelled = (signal: AbortSignal) => {
    keyboard.poll();
    signal.throwIfAborted();
  };
  const interruptibly = async (work: (signal: AbortSignal) => Promise<unknown>) => {
    const stopper = new AbortController();
    keyboard.onInterrupt = () => stopper.abort();
    const check = () => throwIfCancelled(stopper.signal);
    await index.pausedDuring(() => withCancelCheck(check, () => work(stopper.signal)));
    keyboard.take();
  };
  // Ctrl-C is a signal while the pager has the terminal.
  process.on('SIGINT', () => keyboard.onInterrupt?.());
  for (const name of ['SIGTERM', 'SIGHUP', 'SIGQUIT'] as const)
    process.on(name, () => process.exit(128 + constants.signals[name]));
  process.on('exit', () => index.close());

  if (!args.quiet)
    await interruptibly(async (signal) => {
      const write = (text: string) => void keyboard.screen.write(text);
      await inputs.settled(OPENING_WAIT_MS, signal);
      const noteOnPipes = inputs.noteOnPipes();
      await showOverview(ask, inputs.list(), write, signal);
      noteOnPipes(reporter);
      write(GREETING);
    });
  while (!answers.hasQuit) {
    const typed = await keyboard.read(label, history.entries);
    if (typed.kind === 'end') break;
    if (typed.kind === 'cancel') reader.take();
    const entry = typed.kind === 'line' ? reader.add(typed.text, keyboard.nextLine) : undefined;
    if (entry === undefined) continue;
    history.add(recalled(entry));
    const meant = entry.replace(BARE_COMMAND, '.$1').replace(/^\s*\\q\s*$/, '.quit');
    await interruptibly((signal) =>
      answers.answer(meant, signal, () => {
        throwIfCancelled(signal);
        keyboard.release();
      }),
    );
  }
  keyboard.release();
}
