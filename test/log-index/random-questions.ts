// Queries and options for a random log. Their literals come from the log, so that they match some events and not all.

import type { Dice } from '../fuzz/dice.js';
import type { RandomLog } from './random-logs.js';

const COMMON = ['app', 'status', 'n', 'msg', 'level', 'user'];
const RARE = `x x x y a a.b a.b a.b.c e['a']['b'] e['a.b'] a[0].b tags tags[0] items trace ip ms ms ts time text
  e['café'] e['q"k'] log.level late k8250 k7 X nowhere`.split(/\s+/);
/** An aggregate that reads one field of many values has its repeats tallied. */
const OF_USERS = ['user', 'user', 'user', 'file()', 'length(user)', "user == '1.10'", 'user > 100'];
const OF_USERS_TOTALS = ['count(*)', 'count(user), max(user)', 'count(distinct user), count(*)', 'min(user)'];
const ORDERINGS = ['<', '<=', '>', '>='];
const NUMBERS = `0 1 1.5 2 200 404 500 503 1000 -1 9007199254740992 9007199254740993 12345678901234567890
  123456789012345678 1e308`.split(/\s+/);

const literal = (text) => `'${text.toWellFormed().replaceAll('\\', '\\\\').replaceAll("'", "''")}'`;

export class QuestionWriter {
  constructor(
    private readonly dice: Dice,
    private readonly log: RandomLog,
  ) {}

  private choose(...writers: (() => string)[]): string {
    return this.dice.pick(writers)();
  }

  private field(): string {
    const { dice, log } = this;
    // A field that no event has makes the whole log be scanned, so it should be rare.
    for (;;) {
      const field = dice.pick(dice.pick([COMMON, RARE]));
      if (dice.oneIn(30) || log.text.includes(`"${field.replace(/^e\['|[.['].*/g, '')}"`)) return field;
    }
  }

  /** A key and its value, as some line spells them. */
  private member(): string[] {
    const line = this.dice.pick(this.log.lines).slice(0, 2000);
    const members = [...line.matchAll(/"([\w.]+)": ?("(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|true|false)/g)];
    return members.length > 0 ? this.dice.pick(members).slice(1) : ['app', '"web"'];
  }

  private part(text: string): string {
    const start = this.dice.below(Math.max(1, text.length - 3));
    return text.slice(start, start + 2 + this.dice.below(24));
  }

  private searched(): string {
    const { dice } = this;
    const [key, spelt] = this.member();
    const value = spelt[0] === '"' ? JSON.parse(spelt) : spelt;
    const line = dice.pick(this.log.lines);
    const words = ['secret', 'timeout', 'buried', 'café', 'связи', 'Infinity', 'false', 'stdout', 'text', 'k8299'];
    const texts = [value, this.part(value), this.part(spelt), this.part(line), `${key}=${value}`, dice.pick(words)];
    const text = dice.pick(texts) || key;
    return literal(dice.pick([text, text, text.toUpperCase(), text.toLowerCase()]));
  }

  moment(): string {
    const { dice, log } = this;
    const text = new Date(log.moment()).toISOString();
    const spelt = /2027-[\d-]+T[\d:.]+Z/.exec(dice.pick(log.lines))?.[0] ?? text;
    return dice.pick([text, `${text.slice(0, 16)}:00Z`, spelt, spelt, spelt.replace(/(\.\d{3})\d*Z/, '$1050Z')]);
  }

  private time(): string {
    return this.dice.pick(['ts', 'ts', 'time()', 'time()', 'time', 'timestamp(ts)']);
  }

  private test(): string {
    const { dice } = this;
    const [field, ordering, number] = [this.field(), dice.pick(ORDERINGS), dice.pick(NUMBERS)];
    const [key, spelt] = this.member();
    const value = spelt[0] === '"' ? literal(JSON.parse(spelt)) : spelt.replace(/e400/, '');
    return this.choose(
      () => this.searched(),
      () => this.searched(),
      () => `${key} ${dice.pick(['==', '==', '==', '!=', ordering])} ${value}`,
      () => `${key} ${dice.pick(['==', ordering])} ${value}`,
      () => `${field} ${dice.pick(['==', '!=', ordering, ordering])} ${dice.pick([number, number, `'${number}'`])}`,
      () => `${field} ${dice.pick(['in', 'not in'])} (${number}, ${dice.pick([value, 'null', 'true', "''"])})`,
      () => `n between ${dice.below(300)} and ${300 + dice.below(300)}`,
      () => dice.pick([`has(${field})`, `${field} is null`, `${field} is not null`, `${field} == true`]),
      () =>
        `${dice.pick([field, key, key, 'raw()', 'message()'])} ==+ ${literal(this.part(spelt.replaceAll('"', '')))}`,
      () =>
        `${dice.pick([field, 'msg', 'raw()'])} ${dice.pick(['like', 'ilike'])} '%${dice.pick(['time', 'nfinity', 'true', '1000', 'é'])}%'`,
      () => `${this.time()} ${ordering} '${this.moment()}'`,
      () => `${this.time()} ${dice.pick([ordering, '=='])} timestamp('${this.moment()}')`,
      () => `${this.time()} between '${this.moment()}' and '${this.moment()}'`,
      () => `minute(${this.time()}) ${ordering} ${dice.below(60)}`,
      () => `severity() ${dice.pick([ordering, '==', '!='])} '${dice.pick(['info', 'warn', 'error'])}'`,
      () => dice.pick(['severity() is null', 'time() is null', 'items[*].qty > 6', "tags[*] == 'red'", 'ms + n > 500']),
      () => dice.pick([`coalesce(${field}, 0) == 0`, `length(${field}) > 4`, `${field} > status`, 'line() % 50 == 0']),
    );
  }

  condition(): string {
    return this.choose(
      () => this.test(),
      () => this.test(),
      () => this.test(),
      () => `${this.test()} and ${this.test()}`,
      () => `(${this.test()} or ${this.test()})`,
      () => `not (${this.test()})`,
    );
  }

  private key(): string {
    const { dice } = this;
    return this.choose(
      () => this.field(),
      () => dice.pick(['app', 'status', 'severity()']),
      () => this.field(),
      () =>
        dice.pick(['app', 'severity()', 'message()', 'prefix()', 'file()', `lower(${this.field()})`, 'status >= 500']),
      () => `bucket(${this.time()}, ${dice.pick(["'1m'", "'5m'", "'90s'", "'1h'", "'1d'"])})`,
      () => `date_trunc('${dice.pick(['second', 'minute', 'hour', 'day', 'week'])}', ${this.time()})`,
      () => `${dice.pick(['date', 'hour', 'minute'])}(${this.time()})`,
    );
  }

  private aggregate(): string {
    const { dice } = this;
    const field = dice.oneIn(6) ? this.time() : this.field();
    return this.choose(
      () => 'count(*)',
      () => `${dice.pick(['min', 'max'])}(${field})`,
      () => 'count(*)',
      () => `${dice.pick(['count', 'min', 'max', 'approx_count_distinct'])}(${field})`,
      () => `${dice.pick(['count', 'count', 'list', 'sum', 'last', 'first'])}(distinct ${field})`,
      () => `${dice.pick(['sum', 'p90', 'first', 'last', 'median'])}(${dice.pick([field, 'n', 'status'])})`,
      () => dice.pick([`count_if(${this.test()})`, `count(*) filter (where ${this.test()})`, 'sum(items[*].qty)']),
      () => dice.pick([`max_by(${field}, status)`, `min_by(app, ${field})`, `list(distinct app order by app desc)`]),
    );
  }

  /** A query that a set of queries takes, and to which context can be added. */
  filter(): string {
    return `select ${this.dice.pick(['*', `n, ${this.field()} as v`])} where ${this.condition()}`;
  }

  totals(): string {
    const where = this.dice.oneIn(2) ? '' : `where ${this.condition()}`;
    const totals = this.dice.many(1 + this.dice.below(2), (i) => `${this.aggregate()} as t${i}`);
    return this.choose(
      () => `select ${totals} ${where}`,
      () => `select ${this.dice.pick(OF_USERS)} as k, ${this.dice.pick(OF_USERS_TOTALS)} ${where} group by 1`,
      () => `select ${this.key()} as k, ${totals} ${where} group by 1`,
      () => `select ${this.key()} as k, ${this.key()} as l, ${totals} ${where} group by 1, 2`,
      () => `select ${totals} ${where} window ${this.dice.pick(['1m', '5m', '30s', '10m 5m'])} on ${this.time()}`,
    );
  }

  query(): string {
    const { dice } = this;
    const [field, other, where] = [this.field(), this.field(), `where ${this.condition()}`];
    const rarer = [
      `select n, line() as l, prefix() as p ${where}`,
      `select n, time() as t, severity() as s, message() as m ${where}`,
      `select distinct ${field} as v ${where}`,
      `select n, ${field} as v ${where} order by v desc, n limit 7`,
      `${where} order by ${field} limit 5`,
      `${where} limit ${1 + dice.below(30)}`,
      `select n, ${field} as v ${where} limit ${1 + dice.below(30)}`,
      `select n sample 30% ${where}`,
      `select app, count(*) sample {'strategy':'STICKY','keys':['n'],'threshold':3000} ${where} group by app`,
      `select n, item unnest ${dice.pick(['items', 'tags', 'a'])} as item ${where}`,
      `select n, lag(${field}) over (partition by app order by n) as v ${where}`,
      `select count(*) ${where} window |25|`,
      `select app, count(*) ${where} window session 5s on ts group by app`,
      `select v, count(*) from (select ${field} as v, ${other} as w ${where}) where w > 1 group by v`,
      `select n where n in (select n + 1 from stream ${where})`,
      `select app, count(*) where n > (select avg(n) from stream ${where}) group by app`,
      `select l.n, r.v from stream l ${dice.pick(['', 'left'])} join (select n, ${field} as v from stream ${where}) r on l.n = r.n + 1 where l.status == 200`,
      `select l.n, r.app from stream l join stream r on l.n = r.n + 2 where r.status >= 500`,
      `select ${field} as v ${where} union select ${other} as v where ${this.condition()}`,
    ];
    return this.choose(
      () => this.filter(),
      () => this.totals(),
      () => this.totals(),
      () => dice.pick(rarer),
    );
  }
}
