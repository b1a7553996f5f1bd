import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../core/calendar.js';
import { formatInstant } from '../../core/instant.js';
import { currentZones } from '../../core/query-zones.js';
import type { Zone } from '../../core/zone.js';

const WIDEST_SLOT = 6;
export const ROUND_DURATIONS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 20, 30].flatMap((count) => [count * SECOND_MS, count * MINUTE_MS]),
  ...[1, 2, 3, 4, 6, 12, 24, 48, 168].map((count) => count * HOUR_MS),
].sort((a, b) => a - b);

/** Equal slots of time, each one step or, if there are too many to draw, several. */
export class TimeAxis {
  readonly slotMs: number;
  readonly slotCount: number;
  /** The terminal columns of one slot. */
  readonly slotWidth: number;
  /** The zone's offset at the first time. */
  private readonly offset: number;
  private readonly offsetAt: Zone;
  /** This and `origin` are wall times. */
  private readonly first: number;
  private readonly origin: number;
  private readonly labelRange: readonly [start: number, end: number];

  /** `times` are distinct and ascending. */
  constructor(
    times: readonly number[],
    private readonly stepMs: number,
    private readonly room: number,
  ) {
    const { zone } = currentZones();
    const offset = zone(times[0]);
    const isLocalDays = stepMs % DAY_MS === 0 && times.every((time) => (time + zone(time)) % DAY_MS <= HOUR_MS);
    // Shorter steps keep the first offset throughout, so that a change of the clocks moves no bar.
    this.offsetAt = isLocalDays ? zone : () => offset;
    this.offset = offset;
    this.first = times[0] + offset;
    const lastTime = times[times.length - 1];
    const last = lastTime + this.offsetAt(lastTime);
    const steps = Math.round((last - this.first) / stepMs) + 1;
    const fits = steps <= room;
    // Starting at a round time may take one slot more.
    this.slotMs = fits ? stepMs : roundMultiple(stepMs, Math.ceil(steps / Math.max(1, room - 1)));
    const isRound = !fits && room > 1 && ROUND_DURATIONS.includes(this.slotMs) && this.first % stepMs === 0;
    this.origin = isRound ? Math.floor(this.first / this.slotMs) * this.slotMs : this.first;
    this.slotCount = this.slotOf(lastTime) + 1;
    this.slotWidth = Math.max(1, Math.min(WIDEST_SLOT, Math.floor(room / this.slotCount)));
    const isOneDay = Math.floor(this.origin / DAY_MS) === Math.floor(last / DAY_MS);
    const end = labelEnd(greatestCommonDivisor(this.slotMs, Math.abs(this.origin)));
    const start = end === 'YYYY-MM-DD'.length || last - this.first > 300 * DAY_MS ? '' : 'YYYY-';
    this.labelRange = [(isOneDay && start ? 'YYYY-MM-DDT' : start).length, end];
  }

  slotOf(time: number): number {
    const steps =
      Math.round((time + this.offsetAt(time) - this.first) / this.stepMs) +
      Math.round((this.first - this.origin) / this.stepMs);
    return Math.floor(steps / Math.round(this.slotMs / this.stepMs));
  }

  /** A time, with as much of its date as tells it from the others. */
  label(time: number): string {
    return this.wallLabel(time + this.offsetAt(time));
  }

  private wallLabel(time: number): string {
    const end = Math.max(this.labelRange[1], labelEnd(time));
    return formatInstant(Math.floor(time)).slice(this.labelRange[0], end).replace('T', ' ');
  }

  /** The first time, in full, with its offset. */
  get start(): string {
    const end = Math.max(this.labelRange[1], labelEnd(this.first));
    const hours = formatInstant(Math.abs(this.offset)).slice('YYYY-MM-DDT'.length, 'YYYY-MM-DDThh:mm'.length);
    const zone = this.offset === 0 ? 'UTC' : `${this.offset < 0 ? '-' : '+'}${hours}`;
    return `${formatInstant(this.first).slice(0, end).replace('T', ' ')} ${zone}`;
  }

  /** The axis line with its ticks, and the times under them. */
  draw(): [line: string, labels: string] {
    const labelWidth = this.wallLabel(this.origin).length;
    const tickMs = roundMultiple(this.slotMs, Math.ceil((labelWidth + 2) / this.slotWidth));
    const slotsPerTick = Math.round(tickMs / this.slotMs);
    const isRound = (slot: number) => (this.origin + slot * this.slotMs) % tickMs === 0;
    const slots = Array.from({ length: this.slotCount }, (_, slot) => slot);
    const firstTick = this.slotCount > 2 * slotsPerTick ? (slots.find(isRound) ?? 0) : 0;
    let line = '';
    let labels = '';
    for (let slot = firstTick; slot < this.slotCount; slot += slotsPerTick) {
      const column = slot * this.slotWidth;
      const label = this.wallLabel(this.origin + slot * this.slotMs);
      if (column + label.length > this.room) break;
      line = `${line.padEnd(column, '─')}┬`;
      labels = labels.padEnd(column) + label;
    }
    return [line.padEnd(this.slotCount * this.slotWidth, '─'), labels];
  }
}

/** The longest step that lands on all of `times`, which are distinct and ascending. */
export function inferStep(times: readonly number[], windowMs: number | undefined): number {
  const gaps = times.slice(1).map((time, at) => time - times[at]);
  if (gaps.length === 0) return windowMs ?? MINUTE_MS;
  // Windows that do not overlap are one length apart, even if every other one is missing.
  const tumbles = windowMs !== undefined && gaps.every((gap) => gap >= windowMs);
  const step = gaps.reduce(greatestCommonDivisor, tumbles ? windowMs : 0);
  // A time zone's days are an hour longer or shorter when its clocks change.
  const isWholeDays = (gap: number) => gap > HOUR_MS && Math.abs(gap - Math.round(gap / DAY_MS) * DAY_MS) <= HOUR_MS;
  return windowMs === undefined && step < DAY_MS && gaps.every(isWholeDays) ? DAY_MS : step;
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

/** At least `count` units, and a round duration if one is near. */
function roundMultiple(unit: number, count: number): number {
  const least = unit * count;
  return ROUND_DURATIONS.find((round) => round >= least && round <= 2.5 * least && round % unit === 0) ?? least;
}

/** How much of an ISO time it takes to show multiples of `ms`. */
function labelEnd(ms: number): number {
  if (ms % DAY_MS === 0) return 'YYYY-MM-DD'.length;
  if (ms % MINUTE_MS === 0) return 'YYYY-MM-DDThh:mm'.length;
  return (ms % SECOND_MS === 0 ? 'YYYY-MM-DDThh:mm:ss' : 'YYYY-MM-DDThh:mm:ss.sss').length;
}
