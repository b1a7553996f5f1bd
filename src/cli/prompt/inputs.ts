// The logs that the prompt is about. They are listed anew for each question, so that rotation is followed.

import { UsageError } from '../../core/errors.js';
import { filesUnder } from '../../input/files/listing.js';
import { expandOperands } from '../../input/files/operands.js';
import { type InputSpec, isLive, statsOf } from '../../input/open.js';
import { isTerminal, STDIN } from '../../output/standard.js';
import { formatBytes } from '../../output/terminal/units.js';
import { type Arguments, specOf, zoneOptionsOf } from '../arguments.js';
import type { Reporter } from '../reporter.js';
import { Spool } from './spool.js';

const pathOf = (spec: InputSpec) => (spec.kind === 'file' ? spec.path : '-');

export class Inputs {
  /** Whether standard input holds events. Otherwise it holds the questions. */
  readonly readsStandardInput: boolean;
  private readonly paths: readonly string[];
  private readonly spools = new Map<string, Spool>();

  constructor(private readonly args: Arguments) {
    const { operands, sources } = args;
    this.paths = operands.length > 0 || sources.size > 0 ? operands : ['-'];
    const all = new Set([...this.paths, ...[...sources.values()].map(pathOf)]);
    this.readsStandardInput = all.has('-');
    if (this.readsStandardInput && isTerminal(STDIN))
      throw new UsageError('no input: name a file, or pipe events in', 'for example: mql -i app.log');
    const missing = [...all].find((path) => path !== '-' && !statsOf(specOf(path)) && filesUnder(path).length === 0);
    if (missing !== undefined)
      throw new UsageError(
        `-i opens a prompt on files, and there is no file '${missing}'`,
        "type the query at the prompt; to ignore letter case, write a ilike '%text%'",
      );
    for (const path of all) if (path === '-' || isLive(specOf(path))) this.spools.set(path, new Spool(specOf(path)));
  }

  /** Gives a pipe's copy in place of the pipe. */
  readonly standIn = (spec: InputSpec): InputSpec => this.spools.get(pathOf(spec))?.spec ?? spec;

  readonly list = (): InputSpec[] => expandOperands(this.paths.map(specOf).map(this.standIn), zoneOptionsOf(this.args));

  async settled(mostMs: number, signal?: AbortSignal): Promise<void> {
    await Promise.all([...this.spools.values()].map((spool) => spool.settled(mostMs, signal)));
  }

  async ended(): Promise<void> {
    await Promise.all([...this.spools.values()].map(({ copied }) => copied));
  }

  /** Gives what to say after an answer that starts now, if that will cover only a part of a pipe. */
  noteOnPipes(): (reporter: Reporter) => void {
    const parts = [...this.spools.values()]
      .filter(({ hasEnded, failure }) => failure || !hasEnded)
      .map(({ name, size, failure }) => ({ name, size: formatBytes(size), failure }));
    return (reporter) => {
      for (const { name, size, failure } of parts) {
        if (failure) reporter.say(`only the first ${size} of ${name} were kept: ${failure.message}`);
        else reporter.warn(`${name} has not ended; this covers the ${size} so far`);
      }
    };
  }

  close(): void {
    for (const spool of this.spools.values()) spool.close();
  }
}
