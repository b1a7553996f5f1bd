import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
/** Its standard library is compiled into the kernel. */
const KERNEL_COMPILER = 'node_modules/assemblyscript';

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`## ${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** Writes the licence of every package that esbuild's metafiles show in a bundle. */
export function writeNotices(metafiles) {
  const inputs = metafiles.flatMap((metafile) => Object.keys(metafile.inputs));
  const folders = new Set([KERNEL_COMPILER, ...inputs.flatMap((path) => path.match(PACKAGE_FOLDER) ?? [])]);
  const notices = [...folders].map(noticeOf).sort();
  writeFileSync('dist/NOTICES.md', `# Third-party code in these bundles\n\n${notices.join('\n\n')}\n`);
}
