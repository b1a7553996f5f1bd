// Earlier entries, kept between runs. They may hold data from logs, so only their owner can read them.

import {
  appendFileSync,
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { isOwn } from '../../log-index/store/folder.js';
import { escapeControls } from '../../output/terminal/escape.js';
import { causeText } from '../../system/system-error.js';
import { userPath } from '../../system/user-folders.js';

export const MOST_ENTRIES = 1000;
const OWNER_ONLY = 0o600;

/** An entry with a control character could command the terminal when it is recalled. */
const canBeRecalled = (entry: string) => entry !== '' && escapeControls(entry, '\t') === entry;

export class History {
  /** The newest comes first. */
  entries: string[] = [];
  private path = userPath('state', 'history');

  constructor(private readonly warn: (text: string) => void) {
    this.withFile((descriptor) => {
      const all = readFileSync(descriptor, 'utf8').split('\n').filter(canBeRecalled);
      const kept = all.slice(-MOST_ENTRIES);
      this.entries = kept.toReversed();
      if (all.length < 2 * MOST_ENTRIES) return;
      ftruncateSync(descriptor);
      appendFileSync(descriptor, `${kept.join('\n')}\n`);
    });
  }

  add(entry: string): void {
    if (!canBeRecalled(entry) || entry === this.entries[0]) return;
    this.entries = [entry, ...this.entries.slice(0, MOST_ENTRIES - 1)];
    this.withFile((descriptor) => appendFileSync(descriptor, `${entry}\n`));
  }

  private withFile(action: (descriptor: number) => void): void {
    const { path } = this;
    if (!path) return;
    const { O_RDWR, O_APPEND, O_CREAT, O_NOFOLLOW } = constants;
    let descriptor: number | undefined;
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      descriptor = openSync(path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW, OWNER_ONLY);
      const stats = fstatSync(descriptor);
      if (!stats.isFile() || !isOwn(stats)) throw new Error('it is not a file of your own');
      fchmodSync(descriptor, OWNER_ONLY);
      action(descriptor);
    } catch (error) {
      this.path = undefined;
      this.warn(`the history is not kept in ${path}: ${causeText(error)}`);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}
