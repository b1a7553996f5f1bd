// The generating back end. It inlines only guarded common cases, and calls the table of meanings for the rest.
//
// Arithmetic first runs on plain doubles, with NaN for "not that simple": a missing field, a big integer, a division
// by zero. NaN spreads to the result, where one test sends the event to the closures instead.

import { follow } from '../core/follow.js';
import { toNumber } from '../core/number.js';
import type { Value } from '../core/value.js';
import { textsOf } from '../functions/operators.js';
import { entryOf } from '../functions/table.js';
import { type Expr, type Field, typeOf } from '../plan/expression.js';
import { membership } from '../plan/rules.js';
import type { ArithmeticOperator } from '../syntax/tree.js';
import { closureOf, implementationOf } from './closures.js';
import { type Code, joined, js, stringLiteral } from './code.js';
import { compileLooping } from './loops.js';
import { fieldToRememberBy } from './remembering.js';
import type { Evaluate, Pool, Scope } from './scope.js';

const MOST_INLINED_ITEMS = 4;

const ARITHMETIC_CODE: Readonly<Record<ArithmeticOperator, Code>> = {
  '+': js`+`,
  '-': js`-`,
  '*': js`*`,
  '/': js`/`,
  '%': js`%`,
};
const COMPARISON_CODE: ReadonlyMap<string, Code> = new Map(
  Object.entries({ '==': js`===`, '<': js`<`, '<=': js`<=`, '>': js`>`, '>=': js`>=` }),
);

export function asDouble(value: Value): number {
  const number = toNumber(value);
  return typeof number === 'number' ? number : Number.NaN;
}

/** Writes the expressions of one function. */
export class Generator<Event> {
  readonly pooled: unknown[] = [];
  /** How many variables `t0`, `t1`, ... the code uses. */
  temporaries = 0;
  private depth = 0;
  private isRemembering = false;
  private readonly names = new Map<unknown, Code>();

  constructor(
    private readonly scope: Scope<Event>,
    /** Compiles a part, such as a loop's body, into a function of its own. */
    private readonly compileApart: (expr: Expr) => Evaluate<Event>,
  ) {}

  readonly pool: Pool = (value) => {
    const name = this.names.get(value) ?? js`k${this.pooled.push(value) - 1}`;
    this.names.set(value, name);
    return name;
  };

  test(expr: Expr): Code {
    return typeOf(expr) === 'boolean' ? this.value(expr) : js`(${this.value(expr)} === true)`;
  }

  value(expr: Expr): Code {
    const { scope, pool } = this;
    switch (expr.kind) {
      case 'constant':
        return this.constant(expr.value);
      case 'field':
        return scope.access.valueCode(expr, pool);
      case 'origin':
      case 'computed':
      case 'element':
        return this.byClosure(expr);
      case 'access':
        return this.remembered(expr, () => this.access(expr));
      case 'call':
        return this.equality(expr) ?? this.comparison(expr) ?? this.affixTest(expr) ?? this.call(expr);
      case 'not':
        return js`!${this.test(expr.operand)}`;
      case 'and':
      case 'or': {
        const operands = expr.operands.map((operand) => this.test(operand));
        return js`(${joined(operands, expr.kind === 'and' ? js`\n    && ` : js`\n    || `)})`;
      }
      case 'arithmetic':
        return this.withTemporary((t) => js`((${t} = ${this.double(expr)}) === ${t} ? ${t} : ${this.byClosure(expr)})`);
      case 'case': {
        const branches = expr.branches.map(({ when, result }) => js`${this.test(when)} ? ${this.value(result)} :`);
        return js`(${joined(branches, js`\n    `)} ${this.value(expr.otherwise)})`;
      }
      case 'any':
      case 'list':
        return js`${pool(compileLooping(expr, scope, this.compileApart))}(e)`;
    }
  }

  /** The value or, if it is a field that plainly spells a number, that number. */
  number(expr: Expr): Code {
    if (expr.kind !== 'field') return this.value(expr);
    return this.withTemporary((t) => js`((${t} = ${this.double(expr)}) === ${t} ? ${t} : ${this.value(expr)})`);
  }

  private constant(value: Value): Code {
    if (typeof value === 'string') return stringLiteral(value);
    if (typeof value === 'number') return js`${value}`;
    return value === true ? js`true` : value === false ? js`false` : value === null ? js`null` : this.pool(value);
  }

  private byClosure(expr: Expr): Code {
    return js`${this.pool(closureOf(expr, this.scope))}(e)`;
  }

  private remembered(expr: Expr, write: () => Code): Code {
    const { access } = this.scope;
    if (this.isRemembering || !access.rememberedCode) return write();
    const field = fieldToRememberBy(expr);
    if (!field) return write();
    this.isRemembering = true;
    const code = write();
    this.isRemembering = false;
    return access.rememberedCode(field, this.pool, code);
  }

  private access({ target, path }: Expr & { kind: 'access' }): Code {
    const code = js`${this.pool(follow(path))}(${this.value(target)})`;
    const source = target.kind === 'call' && target.name === 'parse_json' ? target.args[0] : undefined;
    return (source?.kind === 'field' && this.scope.access.embeddedCode?.(source, path, this.pool, () => code)) || code;
  }

  /** Most texts fail such a test at one end, which can be seen without decoding them. */
  private affixTest(expr: Expr & { kind: 'call' }): Code | undefined {
    const [field, right] = expr.args;
    if (field?.kind !== 'field' || right?.kind !== 'constant') return undefined;
    const texts = expr.name === 'pieces' ? textsOf(right.value) : typeof right.value === 'string' ? [right.value] : [];
    const suffix = expr.name === 'pieces' || expr.name === 'ends_with' ? texts.at(-1) : undefined;
    const prefix = expr.name === 'pieces' || expr.name === 'starts_with' ? texts.at(0) : undefined;
    const lacks = this.scope.access.lacksAffixCode?.(
      field,
      suffix || prefix || '',
      suffix ? 'end' : 'start',
      this.pool,
    );
    return lacks && js`(!${lacks} && ${this.call(expr)})`;
  }

  private call(expr: Expr & { kind: 'call' }): Code {
    const { access } = this.scope;
    const [first] = expr.args;
    const field = first?.kind === 'field' ? first : undefined;
    const readsTime = field && entryOf(expr.name).readsTime;
    const write = () => {
      const args = expr.args.map((arg, i) =>
        i === 0 && readsTime ? access.timeCode(field, this.pool) : this.value(arg),
      );
      return js`${this.pool(implementationOf(expr, this.scope))}(${joined(args, js`, `)})`;
    };
    const code = this.remembered(expr, write);
    return (field && expr.name === 'length' && access.lengthCode?.(field, this.pool, () => code)) || code;
  }

  private equality(expr: Expr & { kind: 'call' }): Code | undefined {
    const [first] = expr.args;
    if (expr.name === 'has' && first.kind === 'field') return this.fieldEquals(first, undefined, expr);
    const set = membership(expr);
    if (set?.subject.kind !== 'field' || set.items.length === 0 || set.items.length > MOST_INLINED_ITEMS)
      return undefined;
    const field = set.subject;
    const tests = set.items.map((value) => {
      const equality = { ...expr, name: '==', args: [field, { kind: 'constant', value }] } as const;
      return this.fieldEquals(field, value, equality) ?? this.comparison(equality);
    });
    return tests.every((test) => test !== undefined) ? js`(${joined(tests, js` || `)})` : undefined;
  }

  /** With `undefined`, whether the field is there at all. */
  private fieldEquals(field: Field, value: Value, expr: Expr): Code | undefined {
    const code = this.scope.access.equalsCode(field, value, this.pool, () =>
      this.remembered(expr, () => this.byClosure(expr)),
    );
    return code && value === undefined ? js`!${code}` : code;
  }

  private comparison(expr: Expr & { kind: 'call' }): Code | undefined {
    const operator = COMPARISON_CODE.get(expr.name);
    // Two strings that spell numbers compare as strings, so one side must be known to be a number.
    if (!operator || !expr.args.every(isPlainDouble) || !expr.args.some((arg) => typeOf(arg) === 'number'))
      return undefined;
    const [left, right] = expr.args;
    return this.withTemporary(
      (t) =>
        js`((${t} = ${this.double(left)} - ${this.double(right)}) === ${t} ? ${t} ${operator} 0 : ${this.byClosure(expr)})`,
    );
  }

  private double(expr: Expr): Code {
    if (expr.kind === 'field') return this.scope.access.doubleCode(expr, this.pool);
    if (expr.kind === 'constant') return js`${asDouble(expr.value)}`;
    if (expr.kind !== 'arithmetic') return js`${this.pool(asDouble)}(${this.value(expr)})`;
    return this.withTemporary((t) => {
      const [first, ...rest] = expr.operands.map((operand) => this.double(operand));
      const steps = rest.map(
        (operand, i) =>
          js`Math.abs(${t} ${ARITHMETIC_CODE[expr.operators[i]]}= ${operand}) <= ${Number.MAX_SAFE_INTEGER}`,
      );
      return js`(${t} = ${first},\n    ${joined(steps, js`\n    && `)} ? ${t} : NaN)`;
    });
  }

  private withTemporary(write: (temporary: Code) => Code): Code {
    const temporary = js`t${this.depth++}`;
    this.temporaries = Math.max(this.temporaries, this.depth);
    const code = write(temporary);
    this.depth--;
    return code;
  }
}

/** Whether trying doubles first is cheap, so that little is done twice when it fails. */
function isPlainDouble(expr: Expr): boolean {
  return (
    expr.kind === 'field' || expr.kind === 'arithmetic' || (expr.kind === 'constant' && typeof expr.value === 'number')
  );
}
