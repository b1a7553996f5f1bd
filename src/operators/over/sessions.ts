// The bounds of each event's session, as window functions over a group's events in order of time.
import type { Arena } from '../../batch/arena.js';
import type { WindowCall } from '../../plan/physical/pipeline.js';
import type { Fill } from './functions.js';
import type { Place } from './place.js';

/** The call's value is the time in epoch ms, and its setting the gap. Events without a time come last, and get nulls. */
export function sessionBound({ name, values: [value], setting }: WindowCall, place: Place, arena: Arena): Fill {
  const timeAt = place.numberReader(value);
  const gap = Number(setting);
  let [end, bound]: [number, number] = [0, Number.NaN];
  const findSession = () => {
    const { partitionEnd } = place;
    const first = timeAt(place.index);
    let last = first;
    for (end = place.index + 1; end < partitionEnd; end++) {
      const time = timeAt(end);
      if (!(time - last < gap)) break;
      last = time;
    }
    bound = name === 'session start' ? first : last + gap;
  };
  return (slot) => {
    if (place.isFirst || place.index === end) findSession();
    arena.setUnspelt(slot, Number.isNaN(bound) ? null : bound);
  };
}
