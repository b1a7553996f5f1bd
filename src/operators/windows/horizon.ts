/** How far a live stream's event time has surely come. While the stream is silent, that moves on with the clock. */
export class Horizon {
  /** When each latest event time was first seen, oldest first. */
  private readonly steps: { readonly time: number; readonly reached: number }[] = [];

  constructor(private readonly latenessMs: number) {}

  /** Notes the latest event time, and gives the one up to which stragglers have had their time to come. */
  at(time: number, reached: number): number {
    const { steps } = this;
    if (reached > (steps.at(-1)?.reached ?? -Infinity)) steps.push({ time, reached });
    const then = time - this.latenessMs;
    const at = steps.findLastIndex((step) => step.time <= then);
    if (at < 0) return -Infinity;
    steps.splice(0, at);
    // Event time cannot have passed what it went on to reach, as it would seem to in a slow replay.
    return Math.min(steps[0].reached + then - steps[0].time, steps.at(1)?.reached ?? then, then);
  }
}
