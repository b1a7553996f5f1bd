import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

// Address 0 stands for "no lead" and is read as one, so the first bytes of memory must stay zero.
const MEMORY_BASE = 1024;

// A decorator on a function is not TypeScript, so the source keeps it in a comment, where the linter can read past it.
function readSource(name) {
  return existsSync(name) ? readFileSync(name, 'utf8').replaceAll('// @inline', '@inline') : null;
}

const OPTIONS = [
  ['--outFile', 'kernel.wasm'],
  ['--optimizeLevel', '3', '--shrinkLevel', '0', '--noAssert'],
  ['--runtime', 'minimal', '--use', 'abort=', '--disableWarning', '201'],
  ['--enable', 'simd,threads'],
  ['--importMemory', '--sharedMemory', '--zeroFilledMemory'],
  ['--memoryBase', `${MEMORY_BASE}`, '--maximumMemory', '32768'],
  // Keeps function names, for a profiler.
  process.env.KERNEL_NAMES ? ['--debug'] : [],
].flat();

export async function buildKernel() {
  const files = new Map();
  const { error, stderr } = await asc.main(['src/scan/kernel/index.ts', ...OPTIONS], {
    readFile: readSource,
    writeFile: (name, contents) => files.set(name, contents),
  });
  if (error) throw new Error(`${error.message}\n${stderr}`);
  const base64 = Buffer.from(files.get('kernel.wasm')).toString('base64');
  writeFileSync('src/scan/kernel.generated.ts', `export const KERNEL_BASE64: string = '${base64}';\n`);
}
