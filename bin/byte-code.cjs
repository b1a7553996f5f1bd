// Saved byte code. V8 crashes on what is damaged or comes from another patch release, so both are ruled out here.
// A file holds V8's data, a byte that counts its saves, and a checksum of both.
const fs = require('node:fs');
const { dirname, isAbsolute, join } = require('node:path');
const { crc32 } = require('node:zlib');

const CHECKSUM_BYTES = 4;
const WRITABLE_BY_OTHERS = 0o022;
/** Enough for a few versions of mql on a few of Node. */
const MOST_USER_FILES = 12;

/** A name that only this bundle has, on only this Node. `stamp` is a hash of the bundle. */
function fileNameFor(bundle, stamp) {
  // Node 21 to 22.1 have no checksum, and so go without.
  if (!crc32) return undefined;
  const { size, mtimeMs } = fs.statSync(process.execPath);
  const binary = crc32(`${process.platform} ${process.versions.v8} ${size} ${Math.floor(mtimeMs / 1000)}`);
  return `${bundle}-${stamp}-${process.version}-${process.arch}-${binary.toString(16)}`;
}

/** Undefined if the file is absent, damaged, under a name that is not its own, or not trusted. */
function read(folder, name, isTrusted = () => true) {
  let descriptor;
  try {
    descriptor = fs.openSync(join(folder, name), fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const stats = fs.fstatSync(descriptor);
    if (!isTrusted(stats)) return undefined;
    const file = fs.readFileSync(descriptor);
    const body = file.subarray(0, -CHECKSUM_BYTES);
    if (crc32(body, crc32(name)) !== file.readUInt32LE(body.length)) return undefined;
    return { data: body.subarray(0, -1), saves: body.at(-1), savedAt: stats.mtimeMs };
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

function contentOf(name, { data, saves = 0 }) {
  const file = Buffer.concat([data, Buffer.of(saves), Buffer.alloc(CHECKSUM_BYTES)]);
  file.writeUInt32LE(crc32(file.subarray(0, -CHECKSUM_BYTES), crc32(name)), file.length - CHECKSUM_BYTES);
  return file;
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
  const files = fs.readdirSync(folder).map((name) => join(folder, name));
  const dated = files.map((path) => ({ path, time: fs.lstatSync(path).mtimeMs })).sort((a, b) => b.time - a.time);
  for (const { path } of dated.slice(MOST_USER_FILES)) fs.unlinkSync(path);
}

/** The rename lets concurrent runs see only whole files. `make` is called only if there is a place to save. */
function saveForUser(name, make) {
  const folder = userFolder();
  try {
    if (!folder || !makeOwnFolder(folder)) return;
    const draft = join(folder, `draft-${Math.random().toString(36).slice(2)}`);
    try {
      fs.writeFileSync(draft, contentOf(name, make()), { flag: 'wx', mode: 0o600 });
      fs.renameSync(draft, join(folder, name));
    } finally {
      if (fs.existsSync(draft)) fs.unlinkSync(draft);
    }
    removeOldest(folder);
  } catch {
    // A full or read-only disk only makes the next start slower.
  }
}

module.exports = { contentOf, fileNameFor, read, readForUser, saveForUser };
