// Where each platform keeps a user's caches, and what a program remembers between runs.

import { isAbsolute, join } from 'node:path';

const FOLDERS = {
  cache: { variable: 'XDG_CACHE_HOME', onMac: 'Library/Caches', usual: '.cache' },
  state: { variable: 'XDG_STATE_HOME', onMac: 'Library/Application Support', usual: '.local/state' },
};

/** Gives the path of this name in mql's folder of that kind, or undefined if the user has no home. */
export function userPath(kind: keyof typeof FOLDERS, name: string): string | undefined {
  const { variable, onMac, usual } = FOLDERS[kind];
  const { [variable]: chosen = '', HOME = '', LOCALAPPDATA = '' } = process.env;
  const own = process.platform === 'win32' ? LOCALAPPDATA : join(HOME, process.platform === 'darwin' ? onMac : usual);
  const folder = [chosen, own].find(isAbsolute);
  return folder && join(folder, 'mql', name);
}
