import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

// Address 0 stands for "no lead" and is read as one, so the first bytes of memory must stay zero.
const MEMORY_BASE = 1024;

// A decorator on a function is not TypeScript, so the source keeps it in a comment, where the linter can read past it.
function readSource(name) {
  return existsSync(name) ? readFileSync(name, 'utf8').replaceAll('// @inline', '@inline') : null;
}

export async function buildKernel() {
  const files = new Map();
  const { error, stderr } = await asc.main(
    [
      'src/scan/kernel/index.ts',
      ...['--outFile', 'kernel.wasm', '--optimizeLevel', '3', '--shrinkLevel', '0', '--noAssert'],
      ...[
        '--runtime',
        'minimal',
        '--use',
        'abort=',
        '--disableWarning',
        '201',
        '--enable',
        'simd,threads',
        '--memoryBase',
        `${MEMORY_BASE}`,
      ],
      ...['--importMemory', '--sharedMemory', '--zeroFilledMemory', '--maximumMemory', '32768'],
      ...(process.env.KERNEL_NAMES ? ['--debug'] : []),
    ],
    { readFile: readSource, writeFile: (name, contents) => files.set(name, contents) },
  );
  if (error) throw new Error(`${error.message}\n${stderr}`);
  const base64 = Buffer.from(files.get('kernel.wasm')).toString('base64');
  writeFileSync('src/scan/kernel.generated.ts', `export const KERNEL_BASE64: string = '${base64}';\n`);
}
