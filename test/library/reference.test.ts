import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import * as library from '../../src/index.js';
import { ROOT } from '../support/run.js';
import { runProgram } from './program.js';

const page = readFileSync(join(ROOT, 'docs/library.md'), 'utf8');
const examples = [...page.matchAll(/^## ([^\n]+)\n(?:(?!^## ).)*?^```js\n(.*?)^```/gms)];

describe('the reference page', () => {
  it('names every export', () => {
    expect(Object.keys(library).filter((name) => !page.includes(`\`${name}`))).toEqual([]);
  });

  it('has no example that is left out below', () => {
    expect(examples).toHaveLength(page.split('```js').length - 1);
  });

  it.each(examples.map(([, title, code]) => [title, code]))('prints what it shows under %s', async (_, code) => {
    const stdout = [...code.matchAll(/^\/\/ (.*\n)/gm)].map(([, line]) => line).join('');
    expect(await runProgram(code)).toEqual({ status: 0, stdout, stderr: '' });
  });
});
