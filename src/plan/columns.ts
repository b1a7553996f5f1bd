// The members of a row that a query writes.
import type { Path } from '../core/path.js';
import type { Expr, Field } from './expression.js';

export type Column =
  | {
      readonly kind: 'star';
      readonly except: readonly Path[];
      /** The object whose members are spread; the event, by default. Any other value gives none. */
      readonly of?: Expr;
      /** A key that an earlier `*` has written is kept as `qualifier.key`. Without a qualifier it is left out. */
      readonly qualifier?: string;
    }
  | { readonly kind: 'prefix'; readonly prefix: string; readonly of?: Expr }
  /** A field that keeps the nesting it was found with, inside the keys `under`. */
  | { readonly kind: 'path'; readonly value: Field; readonly under?: readonly string[] }
  | {
      readonly kind: 'named';
      readonly name: string;
      readonly value: Expr;
      readonly keepsNull: boolean;
    };

/** A result column with a name that is known beforehand. */
export interface Heading {
  readonly name: string;
  /** Where its value lies in a row. */
  readonly path: Path;
  readonly isGroupKey: boolean;
}

export const WHOLE_EVENT: readonly Column[] = [{ kind: 'star', except: [] }];

export function namedColumn(name: string, value: Expr, keepsNull = false): Column {
  return { kind: 'named', name, value, keepsNull };
}
