// npm runs this on a clone and before it packs. A global install from git, and `npm ci --omit=dev`, run it without
// the build's tools, so it fetches them first.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

const TOOLS = ['@ohm-js/cli', 'assemblyscript', 'esbuild', 'typescript'];

/**
 * To install globally from git, npm prepares a temporary clone with an install that is global too. That links the clone
 * where the package belongs, so the package would be unpacked into the clone, and be deleted with it.
 */
function unlinkTemporaryClone() {
  const { npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!prefix || !basename(process.cwd()).startsWith('git-clone')) return;
  const place = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!existsSync(place) || !lstatSync(place).isSymbolicLink() || realpathSync(place) !== process.cwd()) return;
  unlinkSync(place);
  mkdirSync(place);
}

unlinkTemporaryClone();
if (!TOOLS.every((tool) => existsSync(`node_modules/${tool}`))) {
  // These flags override what the outer install passes down through the environment.
  const here = ['--prefix', process.cwd(), '--global=false', '--location=project', '--dry-run=false'];
  const install = ['install', '--include=dev', '--include=optional', '--no-save', '--ignore-scripts', '--no-audit'];
  execFileSync(process.execPath, [process.env.npm_execpath, ...install, ...here], { stdio: ['ignore', 2, 2] });
}
await import('./build.js');
