// Needles, shapes and memos turn themselves on and off, so a log here changes its habits from one stretch to the next.

import { expect, it } from 'vitest';
import { asFile, ndjson, run } from '../support/run.js';
import { type Dice, fuzz, TIMEOUT } from './dice.js';

const CONDITIONS = [
  ["level == 'error'", (event) => event.level === 'error'],
  ['status >= 500', (event) => event.status >= 500],
  ["has(trace) or level == 'error'", (event) => 'trace' in event || event.level === 'error'],
  ["upper(msg) ==+ 'RESET' and status != 200", (event) => /reset/.test(event.msg) && event.status !== 200],
  ["msg ==+ 'reset'", (event) => /reset/.test(event.msg)],
] as const;

function stretch(dice: Dice, firstId: number) {
  const [rarity, messages] = [dice.pick([1, 3, 50, 1000]), dice.pick([3, 100_000])];
  const [isShuffled, hasTrace, hasUser] = dice.many(3, () => dice.oneIn(3));
  return dice.many(dice.below(1500), (index) => {
    const isBad = dice.oneIn(rarity);
    const entries = Object.entries({
      id: firstId + index,
      level: isBad ? 'error' : 'info',
      msg: `${isBad ? 'reset "é"' : 'served'} ${'x'.repeat(dice.below(messages) % 90)} ${dice.below(messages)}`,
      status: isBad ? 500 + dice.below(4) : 200,
      ...(hasTrace && isBad && { trace: `t${dice.below(1e6)}` }),
      ...(hasUser && { user: 'u'.repeat(dice.below(9)) }),
    });
    for (let i = isShuffled ? entries.length : 0; i > 1; i--) entries.push(...entries.splice(dice.below(i), 1));
    return Object.fromEntries(entries);
  });
}

it('a log that changes its habits gives the rows that its events hold', { timeout: TIMEOUT }, () =>
  fuzz(300, 1, async (dice) => {
    const events = [];
    for (let left = 2 + dice.below(6); left > 0; left--) events.push(...stretch(dice, events.length));
    const [condition, holds] = dice.pick(CONDITIONS);
    const tuning = { partBytes: 500 + dice.below(30_000) };
    const { rows } = await run(`select id, msg, trace, user where ${condition}`, asFile(ndjson(events)), { tuning });
    expect(rows).toEqual(events.filter(holds).map(({ id, msg, trace, user }) => ({ id, msg, trace, user })));
  }),
);
