import { execute, program } from './processes.js';

const NODE_FLAGS = ['--expose-gc', '--min-semi-space-size=128', '--max-semi-space-size=128'];

/** Gives `costs`, the `{ nanoseconds, bytes }` of each implementation whose answers equal the first one's. */
export function measurePerEvent({ name, implementations }, store, { peers }) {
  const costs = {};
  const problems = [];
  let reference;
  for (const label of Object.keys(implementations).filter((label) => label === 'by hand' || peers.includes('mql'))) {
    const [node, ...args] = program('per-event.js', name, label);
    try {
      const { answer, varies, ...cost } = JSON.parse(execute([node, ...NODE_FLAGS, ...args], store));
      reference ??= { label, answer };
      if (!varies) throw new Error('gave one answer for all events');
      if (answer !== reference.answer) throw new Error(`disagrees with ${reference.label}`);
      costs[label] = cost;
    } catch (error) {
      problems.push(`${label} ${error.message}`);
    }
  }
  return { costs, problems };
}

export function nanosecondsColumn(label) {
  return ({ costs }) => costs?.[label] && `${costs[label].nanoseconds.toFixed(1)} ns`;
}

export const costRatio = ({ costs }, over, under) => costs?.[over]?.nanoseconds / costs?.[under]?.nanoseconds;
