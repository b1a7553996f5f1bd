import { Context } from '../exec/context.js';
import { Pipeline } from '../exec/pipeline.js';
import type { BackendName } from '../plan/explain.js';
import type { Stage } from '../plan/stages.js';
import { Heap } from '../scan/heap.js';
import { TemporaryFile } from '../system/files.js';
import { backendFor, type CodeSettings } from './backend.js';
import { TUNING } from './options.js';

export interface Inspection {
  readonly backend: BackendName;
  readonly functions: readonly { readonly label: string; readonly source: string }[];
}

/** Compiles stages as a run would, and reads nothing. */
export function inspect(stages: readonly Stage[], code: CodeSettings, warn: (message: string) => void): Inspection {
  const functions: { label: string; source: string }[] = [];
  const backend = backendFor(code, warn);
  const dump = backend.onCode;
  backend.onCode = (label, source) => {
    functions.push({ label, source });
    return dump?.(label, source);
  };
  const settings = {
    seed: 0,
    startedAt: 0,
    checksEveryLine: false,
    hasStream: false,
    latenessMs: 0,
    sortBytes: TUNING.sortBytes,
    lookups: new Map(),
  };
  new Pipeline(stages, new Context(new Heap(), backend, settings, () => new TemporaryFile()), { write() {} });
  return { backend: backend.generates ? 'generated code' : 'closures', functions };
}
