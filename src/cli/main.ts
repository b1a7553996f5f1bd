import type { Worker } from 'node:worker_threads';
import { inZones, zonesOf } from '../core/query-zones.js';
import type { Session } from '../runtime/session.js';
import { keepWorker } from '../system/workers.js';
import { type Arguments, codeSettingsOf, parseArguments, zoneOptionsOf } from './arguments.js';
import { deliverText } from './delivery.js';
import { execute, Status, statusOf } from './execute.js';
import { codeText, indexUse, planText } from './explaining.js';
import { functionList, longHelp, shortHelp } from './help.js';
import { completions } from './manual.js';
import { Reporter } from './reporter.js';
import { type Request, requestOf } from './request.js';

export { statusOf } from './execute.js';
export { manPage } from './manual.js';

/** The prompt calls this in a process of its own. */
export const buildInBackground = async () => (await import('./prompt/background-index.js')).buildInBackground();

/** The build fills this in from package.json. */
declare const MQL_VERSION: string;

async function argumentsOf(argv: readonly string[]): Promise<Arguments> {
  const args = parseArguments(argv);
  const path = args.configFile ?? process.env.MQL_CONFIG;
  return path && args.config !== false ? (await import('./config.js')).withDefaults(path, argv, args) : args;
}

async function dispatch(argv: readonly string[]): Promise<number> {
  const args = await argumentsOf(argv);
  const print = (text: string) => deliverText(text, args).then(() => Status.done);
  if (args.help) return print(argv.includes('--help') ? longHelp() : shortHelp());
  if (args.functions) return print(functionList());
  if (args.version) return print(`mql ${MQL_VERSION}\n`);
  if (args.completions) return print(completions(args.completions));
  // A wrong zone is refused whatever the command.
  zonesOf(zoneOptionsOf(args));
  const reporter = new Reporter(args.quiet ?? false);
  if (args.interactive) return (await import('./prompt/main.js')).runPrompt(args, reporter);
  if (args.dropIndex) return (await import('./indexing.js')).dropIndex(args);
  if (args.buildsIndex) return (await import('./indexing.js')).index(args, reporter);
  if (args.queryFile !== undefined)
    return (await import('./statements.js')).runQueryFile(args.queryFile, args, reporter, answer);
  return answer(await requestOf(args, reporter.warn), args, reporter);
}

/** Runs a request, or explains it. */
async function answer(request: Request, args: Arguments, reporter: Reporter, session?: Session): Promise<number> {
  const code = codeSettingsOf(args);
  if (!args.explain && !args.explainCode) return execute(request, args, { ...code, session }, reporter);
  const index = args.explain ? await indexUse(request, args, code) : undefined;
  const parts = [args.explain && planText, args.explainCode && codeText];
  const explain = () => parts.map((part) => (part ? part(request, args, code, reporter.warn, index) : '')).join('');
  await deliverText(inZones(zonesOf(zoneOptionsOf(args)), explain), args);
  return Status.done;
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
