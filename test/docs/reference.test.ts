import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { flagsOf, OPTIONS } from '../../src/cli/option-table.js';
import { callableNames } from '../../src/plan/lower/calls.js';
import { ROOT, run } from '../support/run.js';
import { PAGES, proseOf, textOf } from './pages.js';

/** The code in the first cell of each table row. */
function termsOf(page: string): string[] {
  const cells = textOf(page).match(/^\| .*? \|/gm) ?? [];
  return cells.flatMap((cell) => Array.from(cell.matchAll(/`([^`]+)`/g), ([, term]) => term));
}

function anchorsOf(page: string): string[] {
  return Array.from(proseOf(page).matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

const LANGUAGE = ['language', 'expressions', 'values', 'functions', 'windows'].map((name) => `docs/${name}.md`);

describe('the reference pages', () => {
  test('list exactly the options that the command has', () => {
    const listed = termsOf('docs/command.md').filter((term) => /^(?:-\w, )?--/.test(term));
    expect(listed.sort()).toEqual(OPTIONS.map(flagsOf).sort());
  });

  test('list exactly the functions and aggregates that the language has', () => {
    const listed = LANGUAGE.flatMap(termsOf).flatMap((term) => /^(\w+)\(.*\)$/.exec(term)?.[1] ?? []);
    expect(new Set(listed)).toEqual(new Set(callableNames()));
  });

  const results = Array.from(
    LANGUAGE.map(textOf)
      .join('')
      .matchAll(/`([^`]+)` → `([^`]+)`/g),
    (found) => found.slice(1),
  );
  test.each(results)('are right that %s gives %s', async (expression, value) => {
    const { text } = await run(`select ${expression} as x`, '{}\n');
    expect(text).toBe(value === 'null' ? '{}\n' : `{"x":${value}}\n`);
  });
});

describe('links', () => {
  test.each(PAGES)('in %s lead to files and headings that exist', (page) => {
    const links = Array.from(proseOf(page).matchAll(/\]\((?!https?:)([\w./#-]+)\)/g), ([, link]) => link);
    const broken = links.filter((link) => {
      const [file, anchor] = link.split('#');
      const target = file === '' ? page : join(dirname(page), file);
      return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  test('in the README lead to every page', () => {
    expect(PAGES.slice(1).filter((page) => !textOf('README.md').includes(`](${page})`))).toEqual([]);
  });
});
