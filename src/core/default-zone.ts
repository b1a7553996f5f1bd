import { UsageError } from './errors.js';
import { instantOfWall, UTC, type Zone, zoneNamed } from './zone.js';

/** The zone of times that have no offset. Like TZ it holds for a whole thread, and is set before a query is planned. */
export let defaultZone: Zone = UTC;

/** Takes an IANA name or an offset. */
export function setDefaultZone(name = 'UTC'): void {
  const zone = zoneNamed(name);
  if (typeof zone !== 'function') throw new UsageError(zone.message, zone.hint);
  defaultZone = zone;
}

/** The instant at which the default zone's clock shows a wall time. */
export function instantInDefaultZone(wall: number): number {
  return defaultZone === UTC ? wall : instantOfWall(defaultZone, wall);
}
