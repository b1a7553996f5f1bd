import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/run.js';

export interface Block {
  readonly language: string;
  readonly text: string;
  readonly line: number;
}

export interface Example {
  readonly command: string;
  readonly output: string;
}

const FENCED = /^```(\w*)\n(.*?)^```$/gms;

export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export function textOf(page: string): string {
  return readFileSync(join(ROOT, page), 'utf8');
}

export function proseOf(page: string): string {
  return textOf(page).replace(FENCED, '');
}

export function blocksOf(page: string): Block[] {
  const whole = textOf(page);
  return Array.from(whole.matchAll(FENCED), ({ 1: language, 2: text, index }) => ({
    language,
    text,
    line: whole.slice(0, index).split('\n').length,
  }));
}

/** A command starts at `$ `, and goes on while its lines end in a backslash. */
export function examplesOf({ text }: Block): Example[] {
  return Array.from(text.matchAll(/^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm), ([, command, output]) => ({
    command,
    output,
  }));
}
