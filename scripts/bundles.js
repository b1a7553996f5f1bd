// Every bundle is one function, which bin/load.cjs compiles with saved byte code and another bundler can take as it is.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { build } from 'esbuild';
import { leanOhm } from './grammar.js';
import { kernelAsFile } from './kernel.js';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));

/** A plugin that gives some importers other code for one of Node's modules. */
function replacing(builtin, importers, contents) {
  return {
    name: builtin,
    setup(plugin) {
      plugin.onResolve({ filter: new RegExp(`^${builtin}$`) }, ({ importer }) =>
        importers.test(importer) ? { path: builtin, namespace: builtin } : undefined,
      );
      plugin.onLoad({ filter: /./, namespace: builtin }, () => ({ contents }));
    },
  };
}

/** The package `line-programs`: the known patterns of text logs, compiled as src/formats/patterns/precompiled.ts expects them. */
async function knownPrograms() {
  const contents = `
    import { compileProgram } from './src/functions/regex/program.ts';
    import { knownSources } from './src/formats/patterns/table.ts';
    export default knownSources().map((source) => compileProgram(source));`;
  const stdin = { contents, resolveDir: '.' };
  const { outputFiles } = await build({ stdin, bundle: true, platform: 'node', format: 'esm', write: false });
  const { default: programs } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  return JSON.stringify(programs.map(({ names, code }) => [names, Buffer.from(code).toString('base64')]));
}

const OPTIONS = {
  bundle: true,
  // Bundling turns constants into variables, which V8 cannot fold; this writes their values in.
  minifySyntax: true,
  minifyWhitespace: true,
  // dist/NOTICES.md has the licences.
  legalComments: 'none',
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  plugins: [
    leanOhm,
    // Commander loads it for sub-commands, which mql has none of, and that costs milliseconds.
    replacing('node:child_process', /commander/, ''),
    // The loader's `require` knows where the lazy packages are.
    replacing('node:module', /core.lazy\.ts$/, 'export const createRequire = () => require;'),
  ],
  define: {
    'import.meta.url': '__filename',
    'import.meta.dirname': '__dirname',
    MQL_VERSION: JSON.stringify(version),
    MQL_IS_BUILT: 'true',
  },
  logLevel: 'warning',
  metafile: true,
  write: false,
};

/** The loader reads Latin-1, which is quickest, and esbuild leaves other characters in regular expressions. */
function inAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

async function writeBundle(file, options) {
  const { outputFiles, metafile } = await build({ ...OPTIONS, ...options });
  const code = inAscii(outputFiles[0].text);
  const stamp = createHash('sha256').update(code).digest('hex').slice(0, 16);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(
    file,
    `module.exports=(function(module,require,__filename,__dirname){"use strict";${code}})//${stamp}\n`,
  );
  return metafile;
}

/** The packages that the source loads with `lazyModule`. */
function lazyPackages() {
  const files = readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
  const calls = files.flatMap((file) => [
    ...readFileSync(`src/${file}`, 'utf8').matchAll(/\blazyModule<[^;]*?>\(\s*'([^']+)'/g),
  ]);
  return [...new Set(calls.map(([, name]) => name))].filter((name) => !isBuiltin(name)).sort();
}

async function writePackage(name) {
  const exported = name === 'line-programs' ? await knownPrograms() : `require('${name}')`;
  const stdin = { contents: `module.exports = ${exported};`, resolveDir: '.' };
  return writeBundle(`dist/packages/${name}.cjs`, { stdin, minifyIdentifiers: true });
}

/** Short names load sooner. A program that uses the library sees its classes and its stack, and so does a profiler. */
function keepsNames(bundle) {
  return bundle === 'library' || Boolean(process.env.KEEP_NAMES);
}

/** Bundles each entry point and each lazy package. Gives esbuild's metafiles. */
export function writeBundles(entryPoints) {
  const packages = lazyPackages();
  const table = packages.map((name) => `  '${name}': () => require('./packages/${name}.cjs'),\n`);
  mkdirSync('dist', { recursive: true });
  writeFileSync('dist/packages.cjs', `module.exports = {\n${table.join('')}};\n`);
  return Promise.all([
    ...Object.entries(entryPoints).map(([name, path]) =>
      writeBundle(`dist/bundles/${name}.cjs`, {
        entryPoints: [path],
        minifyIdentifiers: !keepsNames(name),
        // Another bundler must be able to take the library as one file.
        plugins: name === 'library' ? OPTIONS.plugins : [...OPTIONS.plugins, kernelAsFile],
      }),
    ),
    ...packages.map(writePackage),
  ]);
}
