/** What --since, --until and --sort met in an input. */
export interface TimesSeen {
  events: number;
  /** How many were within the range. */
  kept: number;
  /** Epoch ms. The earliest is after the latest if no event had a time. */
  earliest: number;
  latest: number;
}

export function noTimes(): TimesSeen {
  return { events: 0, kept: 0, earliest: Infinity, latest: -Infinity };
}

export function mergeTimes(a: TimesSeen, b: TimesSeen): TimesSeen {
  return {
    events: a.events + b.events,
    kept: a.kept + b.kept,
    earliest: Math.min(a.earliest, b.earliest),
    latest: Math.max(a.latest, b.latest),
  };
}
