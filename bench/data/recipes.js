// Ways to write an input. A recipe writes about `bytes` bytes to `path` and returns how many events that is.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Random, times } from './random.js';

const SEED = 2027;
const BATCH_CHARACTERS = 100_000;
/** Larger than a processor's caches, so repeating it flatters no tool. */
const REPEATED_BLOCK_BYTES = 32e6;

export const linesOf = (generator) => generator(new Random(SEED));

/** `frame` turns a line into what is stored; only the line counts towards `bytes`, so all framings hold the same events. */
function writeLines(path, bytes, nextLine, frame = (line) => `${line}\n`) {
  const file = fs.openSync(path, 'w');
  let events = 0;
  for (let left = bytes; left > 0; ) {
    let batch = '';
    let framing = 0;
    while (batch.length - framing < Math.min(left, BATCH_CHARACTERS)) {
      const line = nextLine();
      const framed = frame(line, events++);
      framing += framed.length - line.length - 1;
      batch += framed;
    }
    const encoded = Buffer.from(batch);
    fs.writeFileSync(file, encoded);
    left -= encoded.length - framing;
  }
  fs.closeSync(file);
  return events;
}

function repeat(path, block, copies) {
  fs.writeFileSync(path, '');
  for (let copy = 0; copy < copies; copy++) fs.appendFileSync(path, block);
}

export const fresh = (generator, frame) => (path, bytes) => writeLines(path, bytes, linesOf(generator), frame);

/** For lines that are slow to make, where no case depends on times or keys going on. */
export const repeated = (generator, frame) => (path, bytes) => {
  const copies = Math.ceil(bytes / REPEATED_BLOCK_BYTES);
  const events = fresh(generator, frame)(path, bytes / copies);
  repeat(path, fs.readFileSync(path), copies);
  return events * copies;
};

export const listed = (objects) => (path) => {
  const lines = objects().map((object) => `${JSON.stringify(object)}\n`);
  fs.writeFileSync(path, lines.join(''));
  return lines.length;
};

export const scaled = (factor, recipe) => (path, bytes) => recipe(path, bytes * factor);

export const copiesOf = (source) => (path, bytes) => {
  const block = fs.readFileSync(source);
  const copies = Math.ceil(bytes / block.length);
  repeat(path, block, copies);
  return copies * block.toString().trimEnd().split('\n').length;
};

export const oneArray = (generator) => (path, bytes) => {
  const events = fresh(generator, (line, index) => (index === 0 ? '[' : ',') + line)(path, bytes);
  fs.appendFileSync(path, ']\n');
  return events;
};

const partPath = (folder, part) => join(folder, `${String(part).padStart(4, '0')}.ndjson`);

/** A folder of files, each of which goes on where the last ended. */
export const consecutive = (count, generator) => (path, bytes) => {
  fs.mkdirSync(path, { recursive: true });
  const nextLine = linesOf(generator);
  return times(count, (part) => writeLines(partPath(path, part), bytes / count, nextLine)).reduce((a, b) => a + b);
};

/** A folder of files, among which the lines of `fresh` are dealt at random. */
export const dealt = (count, generator) => (path, bytes) => {
  fs.mkdirSync(path, { recursive: true });
  const random = new Random(SEED + 1);
  const parts = times(count, (part) => ({ file: fs.openSync(partPath(path, part), 'w'), text: '' }));
  const flush = (part) => {
    fs.writeFileSync(part.file, part.text);
    part.text = '';
  };
  const events = fresh(generator, (line) => {
    const part = random.pick(parts);
    part.text += `${line}\n`;
    if (part.text.length > BATCH_CHARACTERS) flush(part);
    return `${line}\n`;
  })('/dev/null', bytes);
  for (const part of parts) {
    flush(part);
    fs.closeSync(part.file);
  }
  return events;
};

/** Another input, through a program such as gzip at its default level. */
export const compressed = (program) => (path, _bytes, plain) => {
  const file = fs.openSync(path, 'w');
  execFileSync(program, ['-c', plain.path], { stdio: ['ignore', file, 'inherit'] });
  fs.closeSync(file);
  return plain.events;
};
