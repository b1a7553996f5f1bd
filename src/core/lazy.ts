import { createRequire } from 'node:module';

/** Loads a dependency on first use, so that queries which never need it start sooner. */
export function lazyModule<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => {
    loaded ??= createRequire(import.meta.url)(name) as T;
    return loaded;
  };
}
