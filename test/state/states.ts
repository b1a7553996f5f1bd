import { planTree } from '../../src/plan/planner.js';
import { startStateRun } from '../../src/runtime/state/state-run.js';
import { asStream } from '../support/run.js';

const inPieces = (state) => asStream(state, 301);

/** A run that emits or merges states, in this process. An error that ends it carries what it had `written`. */
async function stateRun(query, inputs, { emits = false, merges = false, params = {}, ...options }) {
  const request = { query, params, plan: planTree(query, { params }), emits, merges };
  const chunks = [];
  try {
    const { output } = startStateRun(request, inputs, { threads: 1, ...options });
    for await (const chunk of output()) chunks.push(Buffer.from(chunk));
  } catch (error) {
    throw Object.assign(error, { written: Buffer.concat(chunks).toString() });
  }
  return Buffer.concat(chunks);
}

export const emit = (query, inputs, options = {}) => stateRun(query, inputs, { ...options, emits: true });

export const remerge = (query, states, options = {}) => emit(query, states.map(inPieces), { ...options, merges: true });

export const merge = async (query, states, options = {}) =>
  String(await stateRun(query, states.map(inPieces), { ...options, merges: true }));

export async function emitShards(query, inputs, count, options = {}) {
  const states = [];
  for (let index = 1; index <= count; index++)
    states.push(await emit(query, inputs, { ...options, shard: { index, count } }));
  return states;
}
