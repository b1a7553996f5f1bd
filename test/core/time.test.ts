import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseDuration } from '../../src/core/duration.js';
import { compareInstants, formatInstant, Instant } from '../../src/core/instant.js';
import { readIsoTime, readTextTime, readTime } from '../../src/core/time.js';
import type { Value } from '../../src/core/value.js';

const RUNS = { seed: 1, numRuns: 1000 };
const anyMs = fc.integer({ min: Date.parse('0000-01-02T00:00:00Z'), max: Date.parse('9999-12-30T00:00:00Z') });

function read(value: Value): [iso: string, nanos: number] | null {
  const instant = new Instant();
  return readTime(value, instant) ? [new Date(instant.ms).toISOString(), instant.nanos] : null;
}

describe('times written as text', () => {
  it.each([
    ['2027-01-03', '2027-01-03T00:00:00.000Z', 0],
    ['2027-01-03t10:20', '2027-01-03T10:20:00.000Z', 0],
    ['2027-01-03 10:20:30', '2027-01-03T10:20:30.000Z', 0],
    ['2027-01-03T10:20:30.5z', '2027-01-03T10:20:30.500Z', 0],
    ['2027-01-03T10:20:30,123456+0900', '2027-01-03T01:20:30.123Z', 456_000],
    ['2027-01-03T10:20:30.123456789999-09:30', '2027-01-03T19:50:30.123Z', 456_789],
    ['2027-01-03T10:20+09', '2027-01-03T01:20:00.000Z', 0],
    ['2027-01-03 10:20:30 +0100', '2027-01-03T09:20:30.000Z', 0],
    ['2016-12-31T23:59:60Z', '2017-01-01T00:00:00.000Z', 0],
    ['2000-02-29', '2000-02-29T00:00:00.000Z', 0],
    ['20/Apr/2027:02:44:47 -0700', '2027-04-20T09:44:47.000Z', 0],
    ['06/Dec/2009:12:14:14.655', '2009-12-06T12:14:14.655Z', 0],
  ])('reads %s', (text, iso, nanos) => expect(read(text)).toEqual([iso, nanos]));

  it.each([
    '',
    'error',
    '2027-01',
    '2027-02-30',
    '1900-02-29',
    '2027-13-01',
    '2027-01-00',
    '20x7-01-03',
    '2027-01-03T',
    '2027-01-03T10',
    '2027-01-03T25:00',
    '2027-01-03T10:60',
    '2027-01-03T10:20:6',
    '2027-01-03T10:20:61',
    '2027-01-03T10:20:30.',
    '2027-01-03T10:20:30+9',
    '2027-01-03T10:20:30+09:60',
    '2027-01-03T10:20:30Z and more',
    '9999-12-31T23:00:00-02:00',
    '20/Foo/2027:02:44:47 +0000',
    '31/Apr/2027:02:44:47 +0000',
  ])('finds no time in %j', (text) => expect(read(text)).toBeNull());

  it('agrees with Date on any day and offset', () => {
    const offsets = fc.constantFrom('Z', '+09:00', '-03:30', '+23:59');
    fc.assert(
      fc.property(anyMs, offsets, (ms, offset) => {
        const text = new Date(ms).toISOString().replace('Z', offset);
        expect(read(text)).toEqual([new Date(text).toISOString(), 0]);
      }),
      RUNS,
    );
  });

  it('keeps the narrower readers to their own forms', () => {
    expect(readIsoTime('20/Apr/2027:02:44:47 +0000', new Instant())).toBe(false);
    expect(readTextTime('20/Apr/2027:02:44:47 +0000', new Instant())).toBe(true);
    expect(readTextTime('1712397665', new Instant())).toBe(false);
  });
});

describe('epochs', () => {
  it.each([
    ['0', '1970-01-01T00:00:00.000Z', 0],
    ['1712397665.123', '2024-04-06T10:01:05.123Z', 0],
    ['1712397665.1234567', '2024-04-06T10:01:05.123Z', 456_700],
    ['1712397665123.5', '2024-04-06T10:01:05.123Z', 500_000],
    ['1712397665123456', '2024-04-06T10:01:05.123Z', 456_000],
    ['1712397665123000000', '2024-04-06T10:01:05.123Z', 0],
    ['1.712397665e9', '2024-04-06T10:01:05.000Z', 0],
    ['99999999999', '5138-11-16T09:46:39.000Z', 0],
    ['100000000000', '1973-03-03T09:46:40.000Z', 0],
    ['100000000000000', '1973-03-03T09:46:40.000Z', 0],
    ['100000000000000000', '1973-03-03T09:46:40.000Z', 0],
    ['-1', '1969-12-31T23:59:59.000Z', 0],
    ['-0.0005', '1969-12-31T23:59:59.999Z', 500_000],
  ])('reads %s, quoted or not', (text, iso, nanos) => {
    expect(read(text)).toEqual([iso, nanos]);
    expect(read(Number(text))).toEqual([iso, nanos]);
  });

  it('keeps every nanosecond of a big integer', () => {
    expect(read(1712397665123456789n)).toEqual(['2024-04-06T10:01:05.123Z', 456_789]);
  });

  it('reads seconds with a fraction as they were written', () => {
    fc.assert(
      fc.property(fc.integer({ min: 0, max: 4e12 }), fc.integer({ min: 0, max: 999 }), (ms, micros) => {
        const seconds = Number(`${ms * 1000 + micros}e-6`);
        expect(read(seconds)).toEqual([new Date(ms).toISOString(), micros * 1000]);
      }),
      RUNS,
    );
  });

  it('reads a Date', () => expect(read(new Date(5) as never)).toEqual(['1970-01-01T00:00:00.005Z', 0]));

  it('finds no time in other values', () => {
    const others = [null, undefined, true, [1], {}, Number.NaN, 1e21, 10n ** 30n, -9e10, '01', '1.', '1.x', '1 ', '-'];
    expect(others.map(read)).toEqual(others.map(() => null));
  });
});

describe('instants', () => {
  it('are written as Date writes them', () => {
    fc.assert(
      fc.property(anyMs, (ms) => formatInstant(ms) === new Date(ms).toISOString()),
      RUNS,
    );
  });

  it('get more digits only when they have them', () => {
    expect(formatInstant(1, 2000)).toBe('1970-01-01T00:00:00.001002Z');
    expect(formatInstant(1, 30)).toBe('1970-01-01T00:00:00.001000030Z');
  });

  it('are ordered by milliseconds, then nanoseconds', () => {
    expect(compareInstants({ ms: 1, nanos: 9 }, { ms: 2, nanos: 0 })).toBeLessThan(0);
    expect(compareInstants({ ms: 1, nanos: 9 }, { ms: 1, nanos: 0 })).toBeGreaterThan(0);
    expect(compareInstants({ ms: 1, nanos: 9 }, { ms: 1, nanos: 9 })).toBe(0);
  });
});

describe('durations', () => {
  it.each([
    ['500ms', 500],
    ['30s', 30_000],
    ['1.1h', 3_960_000],
    ['1h30m', 5_400_000],
    ['5 minutes', 300_000],
    ['1 Day 2 hours', 93_600_000],
    ['1w', 604_800_000],
  ])('reads %s', (text, ms) => expect(parseDuration(text)).toBe(ms));

  it.each(['', '5', 'm', '-5m', '1M', '1 month', '1h30', '5m!'])('refuses %j', (text) => {
    expect(parseDuration(text)).toBeNull();
  });
});
