import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { isUsable } from '../../src/log-index/store/folder.js';
import { IndexStore } from '../../src/log-index/store/index-store.js';
import { MOST_SUMMED_BYTES } from '../../src/log-index/store/log-state.js';
import { scratchFile, scratchPath } from '../support/scratch.js';

const LINES = '{"a":1}\n{"a":2}\n';
const LONG_AGO = 1_000_000;
const newStore = () => new IndexStore(scratchPath());
const filesOf = (store) =>
  fs
    .readdirSync(store.folder)
    .map((name) => join(store.folder, name))
    .sort();

function withLog(path, use) {
  const descriptor = fs.openSync(path, 'r');
  try {
    return use({ path, descriptor, size: fs.fstatSync(descriptor).size });
  } finally {
    fs.closeSync(descriptor);
  }
}

function build(store, path, meanwhile = () => {}) {
  return withLog(path, (log) => {
    const draft = store.create(log);
    draft.append(Buffer.from('blocks'));
    meanwhile();
    return draft.commit(Buffer.from('contents'), [draft.segment]);
  });
}

function verdict(store, path) {
  const stored = withLog(path, (log) => store.open(log));
  if (!stored || 'problem' in stored) return stored?.problem ?? 'none';
  stored.close();
  return stored.hasGrown ? 'grown' : 'same';
}

function overwrite(path, position, text = '#') {
  const descriptor = fs.openSync(path, 'r+');
  fs.writeSync(descriptor, text, position);
  fs.closeSync(descriptor);
}

/** A large log is mostly a hole, so it takes no time to write. */
function logOf(size) {
  const path = scratchFile(LINES);
  fs.truncateSync(path, size);
  fs.utimesSync(path, LONG_AGO, LONG_AGO);
  return path;
}

describe.each([
  ['a small log', 300_000],
  ['a large log', MOST_SUMMED_BYTES + 1],
])('the entry of %s', (_, size) => {
  const grow = (path) => fs.appendFileSync(path, LINES);
  const CHANGES = [
    ['nothing', 'same', []],
    ['growth', 'grown', [grow]],
    ['truncation', 'none', [(path) => fs.truncateSync(path, size - 1)]],
    ['an edit', 'none', [(path) => overwrite(path, 100_000)]],
    [
      'an edit that hides its time',
      'none',
      [(path) => overwrite(path, 100_000), (path) => fs.utimesSync(path, LONG_AGO, LONG_AGO)],
    ],
    ['an edit of the head and growth', 'none', [(path) => overwrite(path, 3), grow]],
    ['an edit of the tail and growth', 'none', [(path) => overwrite(path, size - 1), grow]],
    ['a wide edit and growth', 'none', [(path) => overwrite(path, size >> 1, '#'.repeat(size >> 7)), grow]],
    ['regrowth', 'none', [(path) => fs.truncateSync(path), (path) => fs.truncateSync(path, size + 9)]],
  ];

  it.each(CHANGES)('after %s is: %s', (_, expected, steps) => {
    const [store, path] = [newStore(), logOf(size)];
    build(store, path);
    for (const step of steps) step(path);
    expect(verdict(store, path)).toBe(expected);
  });

  it.each(CHANGES)('after %s during the build is: %s', (_, expected, steps) => {
    const [store, path] = [newStore(), logOf(size)];
    expect(build(store, path, () => steps.map((step) => step(path)))).toBe(expected !== 'none');
    expect(verdict(store, path)).toBe(expected);
    expect(filesOf(store)).toHaveLength(expected === 'none' ? 0 : 2);
  });

  it('outlasts a sweep after a move to another folder, once it is refreshed', () => {
    const [store, path, moved] = [newStore(), logOf(size), join(scratchPath(), 'moved')];
    build(store, path);
    fs.mkdirSync(join(moved, '..'));
    fs.renameSync(path, moved);
    store.refresh(moved);
    expect(store.sweep()).toMatchObject({ logs: 1, removed: 0 });
    expect(verdict(store, moved)).toBe('same');
  });

  it('follows a rename, and does not serve the file that takes the name', () => {
    const [store, path] = [newStore(), logOf(size)];
    build(store, path);
    fs.renameSync(path, `${path}.1`);
    fs.renameSync(logOf(size), path);
    expect(store.sweep()).toMatchObject({ logs: 1, removed: 0 });
    expect([verdict(store, `${path}.1`), verdict(store, path)]).toEqual(['same', 'none']);
  });
});

describe('an entry', () => {
  it('keeps the earlier segments that are used, and stays readable when they are removed', () => {
    const [store, path] = [newStore(), scratchFile(LINES)];
    const extend = (text, used) =>
      withLog(path, (log) => {
        const earlier = store.open(log);
        const draft = store.create(log, earlier);
        expect([draft.append(Buffer.from(text)), draft.append(Buffer.from('!'))]).toEqual([0, text.length]);
        draft.commit(Buffer.from(text), [...used, draft.segment]);
        earlier.close();
        return draft.segment;
      });
    build(store, path);
    expect([extend('second', [0]), extend('third', [0])]).toEqual([1, 2]);
    expect(filesOf(store)).toHaveLength(3);
    const stored = withLog(path, (log) => store.open(log));
    store.drop();
    expect(stored.contents.toString()).toBe('third');
    expect([0, 2].map((segment) => fs.readFileSync(stored.descriptorOf(segment), 'utf8'))).toEqual([
      'blocks',
      'third!',
    ]);
    stored.close();
  });

  it.each([
    ['another build replaced it', (store, path) => build(store, path), 'same'],
    ['the log was edited', (_, path) => overwrite(path, 5), 'none'],
  ])('is not extended if %s after it was opened', (_, change, expected) => {
    const [store, path] = [newStore(), scratchFile(LINES)];
    build(store, path);
    withLog(path, (log) => {
      const earlier = store.open(log);
      change(store, path);
      expect(store.create(log, earlier).commit(Buffer.from('late'), [0])).toBe(false);
      earlier.close();
    });
    expect(verdict(store, path)).toBe(expected);
  });

  it('is whole after two builds at once', () => {
    const [store, path] = [newStore(), scratchFile(LINES)];
    build(store, path, () => build(store, path));
    expect([verdict(store, path), filesOf(store).length]).toEqual(['same', 2]);
  });

  it('is damaged if any byte of its manifest changes, or if it is cut off', () => {
    const [store, path] = [newStore(), scratchFile(LINES)];
    build(store, path);
    const [manifest] = filesOf(store);
    const whole = fs.readFileSync(manifest);
    for (let at = 0; at < whole.length; at++) {
      for (const damaged of [whole.with(at, whole[at] ^ (1 << (at % 8))), whole.subarray(0, at), Buffer.alloc(at)]) {
        fs.writeFileSync(manifest, damaged);
        expect(verdict(store, path)).toBe('it is damaged');
      }
    }
    expect(store.sweep()).toEqual({ logs: 0, bytes: 0, removed: 1 });
  });

  it('names a segment that is cut off or missing as a problem', () => {
    const [store, path] = [newStore(), scratchFile(LINES)];
    build(store, path);
    fs.truncateSync(filesOf(store)[1], 2);
    expect(verdict(store, path)).toBe('it is damaged');
    fs.rmSync(filesOf(store)[1]);
    expect(verdict(store, path)).toBe('a part of it is missing');
  });
});

describe('the store', () => {
  it('is private whatever the umask, and is not used once it is not', () => {
    const [store, path] = [new IndexStore(join(scratchPath(), 'index')), scratchFile(LINES)];
    expect(isUsable(store.folder)).toBe(false);
    const umask = process.umask(0o277);
    try {
      build(store, path);
    } finally {
      process.umask(umask);
    }
    expect([store.folder, ...filesOf(store)].map((file) => fs.statSync(file).mode & 0o777)).toEqual([
      0o700, 0o600, 0o600,
    ]);
    expect(isUsable(store.folder)).toBe(true);
    fs.chmodSync(store.folder, 0o755);
    expect(isUsable(store.folder)).toBe(false);
    expect(() => build(store, path)).toThrow('other users can open that folder');
  });

  it('sweeps logs that are gone and the files of dead builds, but not those of a running one', () => {
    const [store, kept, gone] = [newStore(), scratchFile(LINES), scratchFile(LINES)];
    build(store, kept);
    const files = filesOf(store);
    const bytes = fs.statSync(files[0]).size + 'blocks'.length;
    build(store, gone);
    fs.rmSync(gone);
    fs.writeFileSync(files[1].replace(`-${process.pid}-`, `-${spawnSync('true').pid}-`), 'left');
    expect(store.sweep()).toEqual({ logs: 1, bytes, removed: 1 });
    expect(filesOf(store)).toEqual(files);
    expect(build(store, scratchFile(LINES), () => store.sweep())).toBe(true);
  });

  it('drops a file, the logs under a directory even if it is gone, or all', () => {
    const [store, folder] = [newStore(), scratchPath()];
    fs.mkdirSync(join(folder, 'deep'), { recursive: true });
    const paths = [join(folder, 'a'), join(folder, 'deep/b'), `${folder}-beside`, scratchPath()];
    for (const path of paths) fs.writeFileSync(path, LINES);
    for (const path of paths) build(store, path);
    expect(store.drop([paths[3]]).logs).toBe(1);
    fs.rmSync(folder, { recursive: true });
    expect(store.drop([folder]).logs).toBe(2);
    expect(verdict(store, paths[2])).toBe('same');
    expect(store.drop().logs).toBe(1);
    expect(isUsable(store.folder)).toBe(false);
  });
});
