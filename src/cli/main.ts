import type { Worker } from 'node:worker_threads';
import { QueryError, UsageError } from '../core/errors.js';
import { inZones, zonesOf } from '../core/query-zones.js';
import { ClosedPipe, writeError } from '../output/standard.js';
import type { CodeSettings } from '../runtime/backend.js';
import { withMemoryExplained } from '../runtime/memory.js';
import { keepWorker } from '../system/workers.js';
import { parseArguments, zoneOptionsOf } from './arguments.js';
import { deliverText } from './delivery.js';
import { execute, Status } from './execute.js';
import { codeText, indexUse, planText } from './explaining.js';
import { functionList, longHelp, shortHelp } from './help.js';
import { completions } from './manual.js';
import { errorText } from './messages.js';
import { Reporter } from './reporter.js';
import { requestOf } from './request.js';

export { manPage } from './manual.js';

/** The prompt calls this in a process of its own. */
export const buildInBackground = async () => (await import('./prompt/background-index.js')).buildInBackground();

/** The build fills this in from package.json. */
declare const MQL_VERSION: string;

async function dispatch(argv: readonly string[]): Promise<number> {
  const args = parseArguments(argv);
  const print = (text: string) => deliverText(text, args).then(() => Status.done);
  if (args.help) return print(argv.includes('--help') ? longHelp() : shortHelp());
  if (args.functions) return print(functionList());
  if (args.version) return print(`mql ${MQL_VERSION}\n`);
  if (args.completions) return print(completions(args.completions));
  const zones = zonesOf(zoneOptionsOf(args));
  const reporter = new Reporter(args.quiet ?? false);
  if (args.dropIndex) return (await import('./indexing.js')).dropIndex(args);
  if (args.buildsIndex) return (await import('./indexing.js')).index(args, reporter);
  const request = await requestOf(args, reporter.warn);
  const code: CodeSettings = { codegen: args.requireCodegen ? 'required' : args.codegen, dumpFolder: args.dumpCode };
  if (!args.explain && !args.explainCode) return execute(request, args, code, reporter);
  const index = args.explain ? await indexUse(request, args, code) : undefined;
  const parts = [args.explain && planText, args.explainCode && codeText];
  return print(
    inZones(zones, () => parts.map((part) => (part ? part(request, args, code, reporter.warn, index) : '')).join('')),
  );
}

export async function statusOf(caught: unknown): Promise<number> {
  // Presenters and saved states allocate outside QueryExecution, so their memory errors are explained here.
  const error = withMemoryExplained(caught);
  if (error instanceof ClosedPipe) return Status.done;
  writeError(await errorText(error));
  return error instanceof QueryError || error instanceof UsageError ? Status.badUsage : Status.failed;
}

/** Runs the command, and gives its exit status. */
export async function main(argv: readonly string[], earlyWorker?: Worker): Promise<number> {
  if (earlyWorker) keepWorker(earlyWorker);
  try {
    return await dispatch(argv);
  } catch (error) {
    return statusOf(error);
  }
}
