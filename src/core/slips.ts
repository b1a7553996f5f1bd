// A slip is a query that would run, but mislead. It is refused, except where saved states are merged: a state opens
// only under the very query that made it, which an earlier release may have taken.
import type { QueryError } from './errors.js';

/** Holds for a whole thread, and is set before a query is planned. */
export let allowsSlips = false;

export function setAllowsSlips(allows = false): void {
  allowsSlips = allows;
}

export function refuseSlip(error: QueryError): void {
  if (!allowsSlips) throw error;
}
