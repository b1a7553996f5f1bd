import { setDefaultZone, UTC_CLOCK } from '../core/default-zone.js';
import { UsageError } from '../core/errors.js';
import { Refusal } from './scalar/arguments.js';
import { instantOfWall, readZone, UTC } from './scalar/zone.js';

/** Sets this thread's default zone: an IANA name, an offset, or `local`. */
export function useZone(given: string): void {
  // Intl has no name for a TZ that it does not know.
  const name = given === 'local' ? (new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC') : given;
  const zone = readZone(name);
  if (zone instanceof Refusal) throw new UsageError(zone.message, zone.hint);
  setDefaultZone(zone === UTC ? UTC_CLOCK : { name, offsetAt: zone, instantOf: (wall) => instantOfWall(zone, wall) });
}
