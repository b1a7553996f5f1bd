import { parseArguments } from '../../src/cli/arguments.js';
import { askOf } from '../../src/cli/prompt/ask.js';
import { Session } from '../../src/runtime/session.js';
import { scratchFile } from './scratch.js';

export const fileSpec = (path) => ({ kind: 'file', path });

export function askOn(inputs, words = [], index = undefined) {
  const args = parseArguments(['--threads', '1', ...words]);
  return askOf(
    args,
    () => inputs,
    new Session(),
    () => index,
  );
}

/** A log of 60,000 events over 100 minutes, of 600 bytes each. A tenth are errors, all in the last half. */
export function largeLog() {
  const start = Date.parse('2026-03-01T10:00:00Z');
  const lines = Array.from({ length: 60_000 }, (_, i) => {
    const level = i >= 30_000 && i % 5 === 0 ? 'error' : 'info';
    const late = i >= 57_000 ? ',"late":"yes"' : '';
    return `{"time":"${new Date(start + 100 * i).toISOString()}","level":"${level}"${late},"pad":"${'x'.repeat(540)}"}\n`;
  });
  return scratchFile(lines.join(''));
}
