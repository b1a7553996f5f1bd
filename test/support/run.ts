import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withEventOptions } from '../../src/plan/event-options.js';
import { planTree } from '../../src/plan/planner.js';
import { SourceSamples } from '../../src/plan/samples.js';
import { QueryExecution } from '../../src/runtime/query-execution.js';
import { Sampler } from '../../src/runtime/sampler.js';
import { inputsOf } from '../../src/runtime/sources.js';
import { scratchFile } from './scratch.js';

export { scratchFile, scratchPath } from './scratch.js';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));
export const BIN = join(ROOT, 'bin/mql.cjs');

/** Runs the built command. `stdout` is text; `bytes` is the same output as it was written. */
export function mql(args, { input = '', node = [], ...options } = {}) {
  const env = { ...process.env, NO_COLOR: undefined, FORCE_COLOR: undefined, ...options.env };
  const result = spawnSync(process.execPath, [...node, BIN, ...args], {
    cwd: ROOT,
    input,
    maxBuffer: 1 << 30,
    ...options,
    env,
  });
  return { status: result.status, bytes: result.stdout, stdout: String(result.stdout), stderr: String(result.stderr) };
}

export function parseRows(text) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

export function ndjson(events) {
  return events.map((event) => `${JSON.stringify(event)}\n`).join('');
}

export const asFile = (content) => ({ kind: 'file', path: scratchFile(content) });

/** The content as a stream, cut every `size` bytes. */
export function asStream(content, size = 1 << 16) {
  const bytes = Buffer.from(content);
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
    bytes.subarray(i * size, (i + 1) * size),
  );
  return { kind: 'stream', bytes: chunks, isLive: false };
}

/** Sizes that cut even a few lines into many tasks. Workers, if `threads` allows any, all start at once. */
export const TINY = { rangeBytes: 61, chunkBytes: 40, partBytes: 23, bytesPerWorker: 0 };

/** Runs a query in this process. `input` is text, an input, or a list of inputs; `options` are those of a Run and a plan. */
export async function run(query, input, options = {}) {
  const given = [input].flat().map((part) => (part.kind ? part : asStream(part)));
  const sampler = new Sampler(given, options);
  const planned = await sampler.settle(planTree(query, { ...options, samples: new SourceSamples(options.sources) }));
  const plan = withEventOptions(planned, options.eventOptions ?? {}, options.sources);
  const warnings = [];
  const observer = { warn: (message) => warnings.push(message), ...options.observer };
  const running = new QueryExecution(
    { kind: 'query', plan, format: options.output },
    inputsOf(plan, given, [], options.sources ?? new Map()),
    {
      threads: 1,
      ...options,
      observer,
      replayOf: sampler.replayOf,
    },
  );
  const chunks = [];
  for await (const chunk of running.output()) chunks.push(Buffer.from(chunk));
  const bytes = Buffer.concat(chunks);
  return {
    bytes,
    text: bytes.toString(),
    warnings,
    metrics: running.report,
    get rows() {
      return parseRows(bytes.toString());
    },
  };
}
