import type { Worker } from 'node:worker_threads';
import { inZones, zonesOf } from '../core/query-zones.js';
import { keepWorker } from '../system/workers.js';
import { codeSettingsOf, parseArguments, zoneOptionsOf } from './arguments.js';
import { deliverText } from './delivery.js';
import { execute, Status, statusOf } from './execute.js';
import { codeText, indexUse, planText } from './explaining.js';
import { functionList, longHelp, shortHelp } from './help.js';
import { completions } from './manual.js';
import { Reporter } from './reporter.js';
import { requestOf } from './request.js';

export { statusOf } from './execute.js';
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
  if (args.interactive) return (await import('./prompt/main.js')).runPrompt(args, reporter);
  if (args.dropIndex) return (await import('./indexing.js')).dropIndex(args);
  if (args.buildsIndex) return (await import('./indexing.js')).index(args, reporter);
  const request = await requestOf(args, reporter.warn);
  const code = codeSettingsOf(args);
  if (!args.explain && !args.explainCode) return execute(request, args, code, reporter);
  const index = args.explain ? await indexUse(request, args, code) : undefined;
  const parts = [args.explain && planText, args.explainCode && codeText];
  return print(
    inZones(zones, () => parts.map((part) => (part ? part(request, args, code, reporter.warn, index) : '')).join('')),
  );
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
