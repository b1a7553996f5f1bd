import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ROOT } from './support/run.js';

/** A part may import only itself and the layers before its own, so no folders can form a cycle. */
const LAYERS = [
  ['core'],
  ['kernel'],
  ['scan'],
  ['syntax'],
  ['functions'],
  ['plan'],
  ['compile'],
  ['system'],
  ['batch'],
  ['watch'],
  ['view'],
  ['formats'],
  ['operators'],
  ['input'],
  ['log-index'],
  ['output'],
  ['runtime'],
  ['library'],
  ['index.ts', 'cli'],
];
const TOUCH_THE_SYSTEM = ['system', 'input', 'log-index', 'output', 'runtime', 'library', 'cli'];
/** Node's modules that only compute. `node:v8` is here for its serialiser. */
const PURE_MODULES = ['node:buffer', 'node:crypto', 'node:module', 'node:v8'];

const IMPORT = /(?:^(?:import|export)\b[^;'"=(]*?|\bimport\(|\blazyModule<.*?>\(\s*)'([^']+)'/gm;

const partOf = (path) => path.split('/')[0].replace(/^index\.js$/, 'index.ts');
const layerOf = (path) => LAYERS.findIndex((parts) => parts.includes(partOf(path)));

const source = join(ROOT, 'src');
const files = readdirSync(source, { recursive: true }).filter((path) => path.endsWith('.ts'));
const imports = files.flatMap((file) =>
  [...readFileSync(join(source, file), 'utf8').matchAll(IMPORT)].map(([, name]) => ({ file, name })),
);
const ownImports = imports
  .filter(({ name }) => name.startsWith('.'))
  .map(({ file, name }) => ({ file, target: join(dirname(file), name) }));

describe('the source', () => {
  it('has its imports found, whether static or lazy', () => {
    expect(ownImports).toContainEqual({ file: 'index.ts', target: 'library/query.js' });
    expect(imports.map(({ name }) => name)).toEqual(expect.arrayContaining(['node:fs', 'node:zlib']));
  });

  it('has every file in a layer', () => {
    expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
  });

  it('imports one way', () => {
    const crossing = ownImports.filter(({ file, target }) => partOf(file) !== partOf(target));
    expect(crossing.filter(({ file, target }) => layerOf(target) >= layerOf(file))).toEqual([]);
  });

  it('has no cycle among its files, not even of types', () => {
    const cleared = new Set();
    const cycleFrom = (file, trail) => {
      if (trail.includes(file)) return [...trail.slice(trail.indexOf(file)), file];
      for (const { target } of cleared.has(file) ? [] : ownImports.filter((edge) => edge.file === file)) {
        const cycle = cycleFrom(`${target.replace(/\.js$/, '')}.ts`, [...trail, file]);
        if (cycle) return cycle;
      }
      cleared.add(file);
      return undefined;
    };
    expect(files.map((file) => cycleFrom(file, [])).find(Boolean)).toBeUndefined();
  });

  it('touches the operating system only in system, input, log-index, output, runtime, library and cli', () => {
    const system = imports.filter(({ name }) => isBuiltin(name) && !PURE_MODULES.includes(name));
    expect(system.filter(({ file }) => !TOUCH_THE_SYSTEM.includes(partOf(file)))).toEqual([]);
  });
});
