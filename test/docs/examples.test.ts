import { execFile, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, describe, test } from 'vitest';
import { BIN, ROOT, scratchPath } from '../support/run.js';
import { blocksOf, examplesOf, PAGES } from './pages.js';

const hasJq = spawnSync('jq', ['--version']).status === 0;
const commands = scratchPath('bin');

beforeAll(() => {
  mkdirSync(commands);
  symlinkSync(BIN, join(commands, 'mql'));
});

/** Examples may write files, so each block gets a folder of its own. */
function newFolder(): string {
  const folder = scratchPath();
  cpSync(join(ROOT, 'fixtures'), join(folder, 'fixtures'), { recursive: true });
  return folder;
}

/** What a reader would see: stdout and stderr together, whatever the exit status. */
function shell(command: string, cwd: string): Promise<string> {
  const env = {
    PATH: [commands, dirname(process.execPath), process.env.PATH].join(delimiter),
    XDG_CACHE_HOME: `${cwd}-caches`,
  };
  return new Promise((resolve) => {
    execFile('sh', ['-c', `exec 2>&1 </dev/null\n${command}`], { cwd, env }, (_, output) => resolve(output));
  });
}

const trimmed = (text: string) => text.replace(/[ \t]+$/gm, '').trimEnd();

describe.concurrent('the console examples', () => {
  for (const page of PAGES) {
    for (const block of blocksOf(page).filter(({ language }) => language === 'console')) {
      test(`${page}:${block.line} prints what it shows`, async ({ expect }) => {
        const folder = newFolder();
        const examples = examplesOf(block);
        expect(examples).not.toEqual([]);
        for (const { command, output } of examples) {
          expect(trimmed(await shell(command, folder)), command).toBe(trimmed(output));
        }
      });
    }
  }
});

describe.concurrent.skipIf(!hasJq)("the cookbook's jq commands (skipped without jq)", () => {
  const blocks = blocksOf('docs/cookbook.md');
  for (const [index, block] of blocks.entries()) {
    if (!block.text.startsWith('jq ')) continue;
    test(`line ${block.line} prints the same as the mql command before it`, async ({ expect }) => {
      const [{ output }] = examplesOf(blocks[index - 1]);
      expect(output).not.toBe('');
      expect(await shell(block.text, ROOT)).toBe(output);
    });
  }
});
