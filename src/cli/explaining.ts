import { UsageError } from '../core/errors.js';
import type { CodeSettings } from '../engine/backend.js';
import { inspect } from '../engine/inspect.js';
import { escapeControls } from '../output/terminal/escape.js';
import { explain, explainSet, explanationText, setExplanationText } from '../plan/explain.js';
import type { Arguments } from './arguments.js';
import type { Request } from './request.js';

type Warn = (message: string) => void;

export function planText(request: Request, { output }: Arguments, code: CodeSettings, warn: Warn): string {
  const asJson = (explanation: object) => `${JSON.stringify(explanation, null, output === 'json' ? 2 : 0)}\n`;
  const isJson = output === 'json' || output === 'ndjson';
  if (request.kind === 'set') {
    const explanation = explainSet(request.set);
    return escapeControls(isJson ? asJson(explanation) : setExplanationText(explanation), '\n');
  }
  const explanation = explain(request.plan, inspect(request.plan.stages, code, warn).backend);
  return escapeControls(isJson ? asJson(explanation) : explanationText(explanation), '\n');
}

function commented(text: string): string {
  return text
    .split('\n')
    .map((line) => `// ${escapeControls(line.replace(/\r$/, ''))}\n`)
    .join('');
}

export function codeText(request: Request, code: CodeSettings, warn: Warn): string {
  if (request.kind === 'set')
    throw new UsageError('--explain-code takes one query', '--explain shows how a set is indexed');
  if (!code.codegen) throw new UsageError('under --no-codegen there is no generated code to show');
  const { functions } = inspect(request.plan.stages, code, warn);
  const parts = functions.map(({ label, source }) => `\n${commented(label)}(function (pool) {\n${source}\n});\n`);
  return commented(request.text.trim()) + parts.join('');
}
