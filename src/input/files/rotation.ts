// The names that log rotation gives to a file's earlier generations.

const COMPRESSED = /\.(?:gz|zstd?|xz|bz2|lz4)$/i;
/** `app.log-20270308`, `0.log.20270308-100000`, `app-2027-03-08T10-00-00.000.log`: later stamps are newer. */
const STAMP = /[._-](\d{4}-?\d\d-?\d\d(?:[T_.:-]?\d)*)(?=\.[a-z]+$|$)/i;
/** `app.log.2`: higher counts are older. */
const COUNT = /\.(\d{1,7}|old)$/;
/** `app.2.log` is such a count only beside `app.log`; without it, loggers count upwards. */
const INNER_COUNT = /\.(\d{1,7})(?=\.[a-z]+$)/i;
/** `app-1.log`, as Log4j counts. It may as well be a log of its own. */
const DASHED_COUNT = /-\d{1,7}(?=\.[a-z]+$)/i;
const HIGHEST_COUNT = 9_999_999;

export function withoutCompression(path: string): string {
  return path.replace(COMPRESSED, '');
}

interface Generation {
  /** The name of the file that is being written. */
  readonly current: string;
  /** Sorts older generations first. */
  readonly age: string;
}

function generationOf(path: string, exists: (path: string) => boolean): Generation {
  const name = withoutCompression(path);
  const stamp = STAMP.exec(name);
  if (stamp) return { current: name.replace(STAMP, ''), age: `a${stamp[1]}` };
  const pattern = COUNT.test(name) || !exists(name.replace(INNER_COUNT, '')) ? COUNT : INNER_COUNT;
  const count = pattern.exec(name);
  if (count) return { current: name.replace(pattern, ''), age: `b${HIGHEST_COUNT - (Number(count[1]) || 0)}` };
  return { current: name, age: name === path ? 'd' : 'c' };
}

/** The names of the logs of which a file may be a copy, should it appear beside them. */
export function possibleOrigins(path: string): string[] {
  const plain = withoutCompression(path);
  const names = [currentName(path), plain.replace(INNER_COUNT, ''), plain.replace(DASHED_COUNT, '')];
  return names.filter((name) => name !== path);
}

/** Some loggers write straight to such a name, and rotation never hands it on to another file. */
export function isDated(path: string): boolean {
  return STAMP.test(path) && withoutCompression(path) === path;
}

/** The same for all generations of one log. */
export function currentName(path: string): string {
  return generationOf(path, () => false).current;
}

/** By name, with numbers by value and each log's generations oldest first. */
export function inReadingOrder(paths: readonly string[]): string[] {
  const all = new Set(paths);
  const keyed = paths.map((path) => {
    const { current, age } = generationOf(path, (name) => all.has(name));
    const key = `${current.replaceAll('/', '\x01')}\0${age}`.replace(/\d+/g, (digits) => digits.padStart(20, '0'));
    return { path, key: `${key}\0${path}` };
  });
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ path }) => path);
}
