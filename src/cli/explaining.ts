import { RunError, UsageError } from '../core/errors.js';
import { type InputSpec, isLive } from '../input/open.js';
import { escapeControls } from '../output/terminal/escape.js';
import {
  type Explanation,
  explain,
  explainSet,
  explanationText,
  setExplanationText,
} from '../plan/explanation/index.js';
import { packSet } from '../plan/physical/packed-set.js';
import type { Pipeline } from '../plan/physical/pipeline.js';
import type { CodeSettings } from '../runtime/backend.js';
import { inspect } from '../runtime/inspect.js';
import { QueryExecution } from '../runtime/query-execution.js';
import { type Arguments, runOptionsOf } from './arguments.js';
import { programOf } from './execute.js';
import type { Request } from './request.js';

type Warn = (message: string) => void;

/** Lists each pipeline with the threads that run it, as in "all: scan, aggregate; all: groups, sort". */
function threadsText(pipelines: readonly Pipeline[]): string {
  const partsOf = ({ source, steps, sink }: Pipeline) =>
    [source, ...steps, sink].map(({ kind }) => kind).filter((kind) => kind !== 'watch');
  return pipelines
    .map((pipeline) => `${pipeline.isSerial ? 'one' : 'all'}: ${partsOf(pipeline).join(', ')}`)
    .join('; ');
}

const NOTHING: InputSpec = { kind: 'stream', bytes: [], isLive: false };

/** Gives undefined if no input has an index. It reads no stream, and leaves it to a run to refuse an input. */
export async function indexUse(request: Request, args: Arguments, code: CodeSettings): Promise<Explanation['index']> {
  const run = new QueryExecution(programOf(request, args), request.input, {
    ...code,
    ...runOptionsOf(args, request.wantsText),
    dumpFolder: undefined,
    observer: { badLine: args.badLines === undefined ? undefined : () => {} },
    replayOf: (spec) => (spec.kind === 'file' && !isLive(spec) ? spec : NOTHING),
  });
  const files = await run.explainIndex().catch((error) => {
    if (error instanceof UsageError || error instanceof RunError) return [];
    throw error;
  });
  return files.length > 0 ? files : undefined;
}

export function planText(
  request: Request,
  args: Arguments,
  code: CodeSettings,
  warn: Warn,
  index: Explanation['index'],
): string {
  const { output } = args;
  const asJson = (explanation: object) => `${JSON.stringify(explanation, null, output === 'json' ? 2 : 0)}\n`;
  const isJson = output === 'json' || output === 'ndjson';
  if (request.kind === 'set') {
    const threads = packSet(request.set).isSerial ? 'one, since some query needs the events in order' : 'all';
    const explanation = { ...explainSet(request.set, threads), index };
    return escapeControls(isJson ? asJson(explanation) : setExplanationText(explanation), '\n');
  }
  const { backend, pipelines } = inspect(programOf(request, args), code, warn);
  const explanation = { ...explain(request.plan, backend, threadsText(pipelines)), index };
  return escapeControls(isJson ? asJson(explanation) : explanationText(explanation), '\n');
}

function commented(text: string): string {
  return text
    .split('\n')
    .map((line) => `// ${escapeControls(line.replace(/\r$/, ''))}\n`)
    .join('');
}

export function codeText(request: Request, args: Arguments, code: CodeSettings, warn: Warn): string {
  if (request.kind === 'set')
    throw new UsageError('--explain-code takes one query', '--explain shows how a set is indexed');
  if (!code.codegen) throw new UsageError('under --no-codegen there is no generated code to show');
  const { functions } = inspect(programOf(request, args), code, warn);
  const parts = functions.map(({ label, source }) => `\n${commented(label)}(function (pool) {\n${source}\n});\n`);
  return commented(request.text.trim()) + parts.join('');
}
