// Saved byte code. V8 crashes on what is damaged or comes from another patch release, so both are ruled out here.
// A file holds V8's data and then a line of JSON that describes it.
const fs = require('node:fs');
const { dirname, isAbsolute, join } = require('node:path');

const WRITABLE_BY_OTHERS = 0o022;
/** Enough for a few versions of mql on a few of Node. */
const MOST_USER_FILES = 12;

const checksumOf = (data) => require('node:zlib').crc32(data);

/** A name that only this bundle has, on only this Node. `stamp` is a hash of the bundle. */
function fileNameFor(bundle, stamp) {
  const { size, mtimeMs } = fs.statSync(process.execPath);
  return [bundle, stamp, process.version, process.platform, process.arch, size, Math.floor(mtimeMs / 1000)].join('-');
}

/** Undefined if the file is absent, damaged, under a name that is not its own, or not trusted. */
function read(folder, name, isTrusted = () => true) {
  let descriptor;
  try {
    descriptor = fs.openSync(join(folder, name), fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const stats = fs.fstatSync(descriptor);
    if (!isTrusted(stats)) return undefined;
    const file = fs.readFileSync(descriptor);
    const data = file.subarray(0, file.lastIndexOf('\n'));
    const about = JSON.parse(file.toString('latin1', data.length));
    if (about.name !== name || about.length !== data.length) return undefined;
    // Loading zlib takes over a millisecond, so only a file that was copied or written to since is summed.
    if (stats.mtimeMs !== about.savedAt && checksumOf(data) !== about.checksum) return undefined;
    return { ...about, data };
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** The rename lets concurrent runs see only whole files. */
function write(folder, name, { data, saves }, mode) {
  // A whole second, which any file system keeps, and one that no later write can give the file.
  const savedAt = new Date(1000 * Math.floor(Date.now() / 1000 - 2));
  const about = { name, length: data.length, checksum: checksumOf(data), savedAt: savedAt.getTime(), saves };
  const content = Buffer.concat([data, Buffer.from(`\n${JSON.stringify(about)}`)]);
  const draft = join(folder, `draft-${Math.random().toString(36).slice(2)}`);
  try {
    fs.writeFileSync(draft, content, { flag: 'wx', mode, flush: true });
    fs.utimesSync(draft, savedAt, savedAt);
    fs.renameSync(draft, join(folder, name));
  } finally {
    if (fs.existsSync(draft)) fs.unlinkSync(draft);
  }
}

function isPrivate({ uid, mode }) {
  return uid === process.geteuid?.() && (mode & WRITABLE_BY_OTHERS) === 0;
}

function userFolder() {
  const { XDG_CACHE_HOME, HOME, NODE_DISABLE_COMPILE_CACHE } = process.env;
  const caches = XDG_CACHE_HOME || join(HOME ?? '', '.cache');
  return NODE_DISABLE_COMPILE_CACHE || !isAbsolute(caches) ? undefined : join(caches, 'mql');
}

/** Byte code is run unchecked, so no other user may have been able to write it. */
function readForUser(name) {
  const folder = userFolder();
  return folder && read(folder, name, (stats) => isPrivate(stats) && isPrivate(fs.lstatSync(folder)));
}

/** Never in another user's home, which `sudo` may leave in HOME. */
function makeOwnFolder(folder) {
  let nearest = folder;
  while (!fs.existsSync(nearest)) nearest = dirname(nearest);
  if (fs.statSync(nearest).uid !== process.geteuid?.()) return false;
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return isPrivate(fs.lstatSync(folder));
}

function removeOldest(folder) {
  // The index has a folder here too.
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map(({ name }) => join(folder, name));
  const dated = files.map((path) => ({ path, time: fs.lstatSync(path).ctimeMs })).sort((a, b) => b.time - a.time);
  for (const { path } of dated.slice(MOST_USER_FILES)) fs.unlinkSync(path);
}

/** `make` is called only if there is a place to save. */
function saveForUser(name, make) {
  const folder = userFolder();
  try {
    if (!folder || !makeOwnFolder(folder)) return;
    write(folder, name, make(), 0o600);
    removeOldest(folder);
  } catch {
    // A full or read-only disk only makes the next start slower.
  }
}

module.exports = { fileNameFor, read, readForUser, saveForUser, write };
