// npm runs this on a clone and before it packs. A global install from git, and `npm ci --omit=dev`, run it without
// the build's tools, so it fetches them first.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const TOOLS = ['@ohm-js/cli', 'assemblyscript', 'esbuild', 'typescript'];

if (!TOOLS.every((tool) => existsSync(`node_modules/${tool}`))) {
  // These flags override what the outer install passes down through the environment.
  const here = ['--prefix', process.cwd(), '--global=false', '--location=project', '--dry-run=false'];
  const install = ['install', '--include=dev', '--include=optional', '--no-save', '--ignore-scripts', '--no-audit'];
  execFileSync(process.execPath, [process.env.npm_execpath, ...install, ...here], { stdio: ['ignore', 2, 2] });
}
await import('./build.js');
