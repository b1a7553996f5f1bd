import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Backend } from '../compile/compiler.js';
import { RunError, UsageError } from '../core/errors.js';
import { stickyHash } from '../functions/sticky.js';
import { causeText } from '../system/system-error.js';

export interface CodeSettings {
  /** `required` fails where `true` would warn and use closures. */
  readonly codegen: boolean | 'required';
  /** A folder to save each generated function in. */
  readonly dumpFolder?: string;
}

export function backendFor({ codegen, dumpFolder }: CodeSettings, warn: (message: string) => void): Backend {
  return {
    generates: codegen !== false,
    onFailure(reason) {
      if (codegen === 'required') throw new UsageError(`code generation is required, but failed: ${reason}`);
      warn(`code generation failed, so the query runs on closures, more slowly: ${reason}`);
    },
    onCode: dumpFolder === undefined ? undefined : (label, source) => dump(dumpFolder, label, source),
  };
}

// The file starts as `new Function` starts its source, so that a debugger's line numbers agree with it.
function dump(folder: string, label: string, source: string): string {
  const path = resolve(folder, `${label.replaceAll(' ', '-')}-${(stickyHash(source) >>> 0).toString(16)}.js`);
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, `(function anonymous(pool\n) {\n${source}\n})\n`);
  } catch (error) {
    throw new RunError(`cannot save generated code in ${folder}: ${causeText(error)}`);
  }
  return pathToFileURL(path).href;
}
