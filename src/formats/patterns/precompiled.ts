import { lazyModule } from '../../core/lazy.js';
import type { Program } from '../../functions/regex/program.js';
import { knownSources } from './table.js';

declare const MQL_IS_BUILT: true | undefined;

/** The build makes this package: for each of `knownSources`, its groups' names and its code in Base64. */
const built = lazyModule<[names: (string | null)[], code: string][]>('line-programs');
let sources: string[] | undefined;

/** Compiling the known patterns would take longer than the rest of start-up, so the build does it. */
export function precompiled(source: string): Program | undefined {
  if (typeof MQL_IS_BUILT === 'undefined') return undefined;
  sources ??= knownSources();
  const [names, code] = built()[sources.indexOf(source)] ?? [];
  return names && code
    ? { names: names.map((name) => name ?? undefined), code: Buffer.from(code, 'base64') }
    : undefined;
}
