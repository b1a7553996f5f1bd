import { MqlError } from '../../core/errors.js';

/** A pattern that is not valid, or that uses syntax which mql refuses. */
export class PatternError extends MqlError {
  override name = 'PatternError';
}

export function unsupported(syntax: string, hint?: string): PatternError {
  return new PatternError(`${syntax} is not supported in a pattern`, hint);
}
