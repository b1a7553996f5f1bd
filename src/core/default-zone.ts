/** How to read a zone's clock. A "wall" time is that reading, counted in milliseconds as if it were UTC. */
export interface Clock {
  readonly name: string;
  /** How many milliseconds the clock is ahead of UTC at an instant. */
  offsetAt(ms: number): number;
  instantOf(wall: number): number;
}

export const UTC_CLOCK: Clock = { name: 'UTC', offsetAt: () => 0, instantOf: (wall) => wall };

/** The zone of times that have no offset. Like TZ it holds for a whole thread, and is set before a query is planned. */
export let defaultZone = UTC_CLOCK;

export function setDefaultZone(clock: Clock): void {
  defaultZone = clock;
}
