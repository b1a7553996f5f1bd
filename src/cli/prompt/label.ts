// The text before the cursor, which shows the narrowing: `mql 09:30..10:00 [status >= 500]> `.

import { escapeControls } from '../../output/terminal/escape.js';
import { cutStart, widthOf } from '../../output/terminal/text.js';
import type { Investigation } from './investigation.js';

/** The rest of the line is left for the question. */
const SHARE_OF_LINE = 0.5;
const LEAST_CONDITION_WIDTH = 8;

/** A time of day is enough to recall the range by. `.show` gives it whole. */
function clockOf(time: string): string {
  const [, day, minute, second] = /(\d\d-\d\d)T(\d\d:\d\d)(:\d\d)/.exec(time) ?? [];
  return minute + second === '00:00:00' ? day : minute + (second === ':00' ? '' : second);
}

export function labelOf(investigation: Investigation, columns: number): string {
  const { conditions, since, until } = investigation.narrowing;
  const clocks = [since, until].map((moment) => (moment ? clockOf(investigation.timeText(moment)) : ''));
  const start = since || until ? `mql ${clocks.join('..')}` : 'mql';
  if (conditions.length === 0) return `${start}> `;
  const room = Math.max(LEAST_CONDITION_WIDTH, Math.floor(columns * SHARE_OF_LINE) - widthOf(`${start} []> `));
  return `${start} [${cutStart(escapeControls(conditions.join('; ')), room)}]> `;
}
