// Answers what the user enters. Every question runs as the command would run it, but in one lasting session.

import { UsageError } from '../../core/errors.js';
import { ClosedPipe, isTerminal, STDERR, STDOUT, writeError } from '../../output/standard.js';
import type { RunOptions } from '../../runtime/options.js';
import { Session } from '../../runtime/session.js';
import { statementsOf } from '../../syntax/statements.js';
import { type Arguments, codeSettingsOf, parseArguments } from '../arguments.js';
import { deliverText, type Host } from '../delivery.js';
import { execute, Status, statusOf } from '../execute.js';
import { message } from '../messages.js';
import { shellWord } from '../operands.js';
import { Reporter } from '../reporter.js';
import { requestOf } from '../request.js';
import { type Ask, askOf } from './ask.js';
import { type Prompt, runCommand } from './commands.js';
import { commandIn, onOneLine } from './entries.js';
import type { Inputs } from './inputs.js';
import { Investigation, type Question } from './investigation.js';
import { dayOfClock } from './log-day.js';

/** A question waits this long for a pipe that is still pouring in. */
const PIPE_WAIT_MS = 1000;

export class Answers {
  readonly investigation: Investigation;
  /** Runs the queries that the prompt asks for itself. */
  readonly silent: Ask;
  index: RunOptions['index'];
  hasQuit = false;
  private readonly session = new Session();
  private lastArguments: readonly string[] | undefined;

  constructor(
    private readonly args: Arguments,
    private readonly inputs: Inputs,
  ) {
    this.investigation = new Investigation(args);
    this.index = args.index === false ? false : undefined;
    this.silent = askOf(args, inputs.list, this.session, () => this.index);
  }

  /** Gives the status that the command would have. An error is shown, and not thrown. */
  async answer(entry: string, signal?: AbortSignal, releaseTerminal?: () => void): Promise<number> {
    const host = { options: { session: this.session, index: this.index, signal }, releaseTerminal };
    let status: number = Status.done;
    const prompt: Prompt = {
      investigation: this.investigation,
      ask: async (question) => {
        status = Math.max(status, await this.ask(question, host));
      },
      print: (lines) => deliverText(lines.map((line) => `${line}\n`).join(''), this.args, host),
      note: (text) => isTerminal(STDERR) && !this.args.quiet && writeError(message(text)),
      dayOfClock: (bound, clock) => dayOfClock(bound, clock, this.investigation.narrowing, this.silent, signal),
      lastCommand: () => this.lastCommand(),
      quit: () => {
        this.hasQuit = true;
      },
    };
    const command = commandIn(entry);
    try {
      if (command) await runCommand(prompt, command.name, command.rest);
      else for (const { text } of statementsOf(entry)) await prompt.ask({ kind: 'query', text: onOneLine(text) });
      return status;
    } catch (error) {
      // A pager that is left early closes its pipe too, and that ends only the one answer.
      if (error instanceof ClosedPipe) this.hasQuit = !isTerminal(STDOUT);
      if (!signal?.aborted || error instanceof ClosedPipe) return statusOf(error);
      writeError(message('cancelled'));
      return Status.interrupted;
    }
  }

  private async ask(question: Question, host: Host): Promise<number> {
    const { inputs } = this;
    const words = this.investigation.argumentsOf(question);
    await inputs.settled(PIPE_WAIT_MS, host.options.signal);
    const parsed = parseArguments(words);
    const sources = new Map([...parsed.sources].map(([name, spec]) => [name, inputs.standIn(spec)]));
    const args = { ...parsed, sources };
    const reporter = new Reporter(args.quiet ?? false, { startedAt: performance.now() });
    const noteOnPipes = inputs.noteOnPipes();
    const request = await requestOf(args, reporter.warn, inputs.standIn);
    if (!inputs.readsStandardInput && request.input.some(({ kind }) => kind === 'stdin'))
      throw new UsageError('the question names no source', `start with from ${[...sources.keys()].join(', or from ')}`);
    this.lastArguments = words;
    const status = await execute(request, args, codeSettingsOf(args), reporter, host);
    noteOnPipes(reporter);
    return status;
  }

  private lastCommand(): string {
    if (!this.lastArguments) throw new UsageError('no question has been asked yet');
    return ['mql', ...this.lastArguments.map(shellWord)].join(' ');
  }
}
