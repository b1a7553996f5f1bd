// The commands `--index` and `--drop-index`.

import { counted, UsageError } from '../core/errors.js';
import { filesUnder } from '../input/files/listing.js';
import { expandOperands } from '../input/files/operands.js';
import { type InputSpec, isLive, nameOf } from '../input/open.js';
import { IndexStore } from '../log-index/store/index-store.js';
import { writeOut } from '../output/standard.js';
import { formatBytes } from '../output/terminal/units.js';
import { buildIndex } from '../runtime/build-index.js';
import type { RunObserver } from '../runtime/options.js';
import { type Arguments, runOptionsOf, specOf, zoneOptionsOf } from './arguments.js';
import { Status } from './execute.js';
import { Interruption } from './interruption.js';
import { looksLikeQuery } from './operands.js';
import type { Reporter } from './reporter.js';

/** Until then, Ctrl-C simply kills the process, and the next sweep removes the little that it wrote. */
const SHORT_BUILD_MS = 250;

function inputsOf(args: Arguments, reporter: Reporter): InputSpec[] {
  const { operands } = args;
  if (operands.length === 0)
    throw new UsageError('--index needs the files or directories to index', 'for example: mql --index /var/log/app');
  if (looksLikeQuery(operands[0]))
    throw new UsageError(
      `--index takes no query, and there is no file '${operands[0]}'`,
      'index the files first; a query then uses the index without any option',
    );
  const specs = operands.map(specOf);
  const stream = specs.find((spec) => spec.kind === 'stdin' || isLive(spec));
  if (stream)
    throw new UsageError(`${nameOf(stream)}: only a regular file can be indexed`, 'save it to a file, and index that');
  return expandOperands(specs, { note: reporter.warn, ...zoneOptionsOf(args) });
}

/** Gives undefined after Ctrl-C. */
async function build(inputs: readonly InputSpec[], args: Arguments, reporter: Reporter) {
  const stopper = new AbortController();
  const { signal } = stopper;
  const interruption = new Interruption(SHORT_BUILD_MS, () => {
    interruption.startDeadline();
    reporter.eraseEchoedKey();
    stopper.abort();
  });
  const observer: RunObserver = {
    warn: reporter.warn,
    fail: (text) => signal.aborted || reporter.say(text),
    progress: (doneBytes, totalBytes) => reporter.progress(doneBytes, totalBytes),
  };
  await reporter.enableProgress();
  try {
    const built = await buildIndex(inputs, {
      ...runOptionsOf(args, undefined),
      codegen: args.codegen,
      observer,
      signal,
    });
    return signal.aborted ? undefined : built;
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  } finally {
    reporter.clearProgress();
    await interruption.stop();
  }
}

function newPart(bytes: number, newBytes: number): string {
  if (newBytes === 0) return 'nothing was new';
  return newBytes === bytes ? 'all of it was new' : `${formatBytes(newBytes)} was new`;
}

export async function index(args: Arguments, reporter: Reporter): Promise<number> {
  const inputs = inputsOf(args, reporter);
  const store = new IndexStore();
  for (const spec of inputs) if (spec.kind === 'file') store.refresh(spec.path);
  // The build may need the room that this frees.
  const before = store.sweep();
  const built = await build(inputs, args, reporter);
  if (!built) {
    reporter.say('interrupted: the files that were finished keep their index');
    return Status.interrupted;
  }
  const { files, empty, bytes, newBytes, failures } = built;
  const stored = store.sweep();
  const removed = before.removed + stored.removed;
  const left = inputs.length - files - empty;
  const lines = [
    files > 0
      ? `Indexed ${counted(files, 'file')} of ${formatBytes(bytes)}; ${newPart(bytes, newBytes)}.`
      : 'Indexed no file.',
    empty > 0 && `Left out ${counted(empty, 'empty file')}.`,
    left > 0 && `Could not index ${counted(left, 'file')}.`,
    removed > 0 && `Removed the outdated index of ${counted(removed, 'file')}.`,
    stored.logs > 0 &&
      `The index of ${counted(stored.logs, 'file')} takes ${formatBytes(stored.bytes)} in ${store.folder}.`,
  ];
  if (!args.quiet) writeOut(`${lines.filter(Boolean).join('\n')}\n`);
  return failures.length > 0 ? Status.failed : Status.done;
}

export function dropIndex({ operands, quiet }: Arguments): number {
  // An unset shell variable gives an empty path, which must not stand for the working directory.
  if (operands.some((path) => path === '' || path === '-'))
    throw new UsageError('--drop-index takes the paths of files or directories');
  // The listing expands globs, and follows the links in a directory to the logs that were indexed through them.
  const found = operands.flatMap((operand) => filesUnder(operand).map(({ path }) => path));
  const { logs, bytes } = new IndexStore().drop([...operands, ...found]);
  const text =
    bytes + logs > 0
      ? `Removed the index of ${counted(logs, 'file')}, which took ${formatBytes(bytes)}.`
      : `There was no index to remove${operands.length > 0 ? ` for ${operands.join(', ')}` : ''}.`;
  if (!quiet) writeOut(`${text}\n`);
  return Status.done;
}
