// The fields of a wall time, which time patterns and `date_part` share.

import { DAY_MS, epochDay, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../core/calendar.js';
import { memoByInteger } from '../../core/memo.js';

export interface TimeField {
  /** It stays the same for this many ms. */
  readonly span: number;
  readonly least: number;
  readonly most: number;
  of(wall: number): number;
}

/** How weeks are counted: the weekday that starts one, from Sunday as 0, and a day of January that is in week 1. */
export interface WeekRule {
  readonly firstWeekday: number;
  readonly januaryDay: number;
}

export const ISO_WEEKS: WeekRule = { firstWeekday: 1, januaryDay: 4 };
export const US_WEEKS: WeekRule = { firstWeekday: 0, januaryDay: 1 };

const THURSDAY = 4;
const LAST_YEAR = 9999;

export function floorMod(number: number, divisor: number): number {
  return number - Math.floor(number / divisor) * divisor;
}

export function weekStart(day: number, { firstWeekday }: WeekRule): number {
  return day - floorMod(day + THURSDAY - firstWeekday, 7);
}

export function firstWeekStart(year: number, rule: WeekRule): number {
  return weekStart(epochDay(year, 1, rule.januaryDay), rule);
}

const dateOfDay = memoByInteger((day) => {
  const date = new Date(day * DAY_MS);
  return { year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() };
});

function dayOfYear(day: number): number {
  return day - epochDay(dateOfDay(day).year, 1, 1) + 1;
}

function weekYear(day: number, rule: WeekRule): number {
  return dateOfDay(weekStart(day, rule) + 7 - rule.januaryDay).year;
}

function week(day: number, rule: WeekRule): number {
  return (weekStart(day, rule) - firstWeekStart(weekYear(day, rule), rule)) / 7 + 1;
}

/** As C counts weeks: the days before the year's first whole week are week 0. */
function wholeWeek(day: number, rule: WeekRule): number {
  return Math.floor((dayOfYear(day) + 6 - (day - weekStart(day, rule))) / 7);
}

function ofDay(least: number, most: number, of: (day: number) => number): TimeField {
  return { span: DAY_MS, least, most, of: (wall) => of(Math.floor(wall / DAY_MS)) };
}

/** Counts units from `least`, starting again after `count` of them. */
function cyclic(span: number, count: number, least = 0): TimeField {
  return {
    span,
    least,
    most: least + count - 1,
    of: (wall) => floorMod(Math.floor(wall / span) - least, count) + least,
  };
}

export const FIELDS = {
  era: ofDay(0, 1, (day) => Number(dateOfDay(day).year > 0)),
  year: ofDay(0, LAST_YEAR, (day) => dateOfDay(day).year),
  yearOfEra: ofDay(1, LAST_YEAR, (day) => dateOfDay(day).year || 1),
  shortYear: ofDay(0, 99, (day) => dateOfDay(day).year % 100),
  quarter: ofDay(1, 4, (day) => Math.ceil(dateOfDay(day).month / 3)),
  month: ofDay(1, 12, (day) => dateOfDay(day).month),
  day: ofDay(1, 31, (day) => dateOfDay(day).day),
  dayOfYear: ofDay(1, 366, dayOfYear),
  isoYear: ofDay(0, LAST_YEAR, (day) => weekYear(day, ISO_WEEKS)),
  isoWeek: ofDay(1, 53, (day) => week(day, ISO_WEEKS)),
  usYear: ofDay(1, LAST_YEAR, (day) => weekYear(day, US_WEEKS)),
  usWeek: ofDay(1, 53, (day) => week(day, US_WEEKS)),
  sundayWeek: ofDay(0, 53, (day) => wholeWeek(day, US_WEEKS)),
  mondayWeek: ofDay(0, 53, (day) => wholeWeek(day, ISO_WEEKS)),
  weekday: ofDay(0, 6, (day) => day - weekStart(day, US_WEEKS)),
  usWeekday: ofDay(1, 7, (day) => day - weekStart(day, US_WEEKS) + 1),
  isoWeekday: ofDay(1, 7, (day) => day - weekStart(day, ISO_WEEKS) + 1),
  hour: cyclic(HOUR_MS, 24),
  hourFrom1: cyclic(HOUR_MS, 24, 1),
  halfDayHour: cyclic(HOUR_MS, 12),
  halfDayHourFrom1: cyclic(HOUR_MS, 12, 1),
  /** The hour, for the tokens that name a part of the day. */
  period: cyclic(HOUR_MS, 24),
  minute: cyclic(MINUTE_MS, 60),
  second: cyclic(SECOND_MS, 60),
} satisfies Record<string, TimeField>;

export type FieldName = keyof typeof FIELDS;
