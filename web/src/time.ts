// Times are Unix seconds in a bigint, since a period can begin far beyond what a Date holds.
import { wellFormed } from "./errors.js";

export const LAST_TIME = 253_402_300_799n;
export const LONGEST_DURATION = 36_500n * 86_400n;

/** The RFC 3339 form in UTC, or undefined beyond the year 9999. */
export function formatTime(time: bigint): string | undefined {
  if (time > LAST_TIME) return undefined;
  return new Date(Number(time) * 1000).toISOString().replace(".000", "");
}

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?:(:\d\d)(?:\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/i;

/** Reads a date, or a time in RFC 3339 form whose seconds are optional. */
export function parseTime(text: string): bigint {
  const [, date = "", minutes = "00:00", seconds = ":00", zone = "Z"] = TIME.exec(text) ?? [];
  const local = `${date}T${minutes}${seconds}`;
  const time = Date.parse(local + zone.toUpperCase()) / 1000;
  // Date.parse takes February 30 for a day in March, so the time must also print as it was given.
  wellFormed(
    text.length <= 100 &&
      time >= 0 &&
      time <= LAST_TIME &&
      new Date(`${local}Z`).toISOString().startsWith(local),
    "it is neither a period nor a time like 2030-01-31 or 2030-01-31T12:00+01:00",
  );
  return BigInt(time);
}

/** A capital M is no unit, since it could mean months. */
const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(s|secs?|seconds?)$/i, 1],
  [/^m$/, 60],
  [/^(mins?|minutes?)$/i, 60],
  [/^(h|hrs?|hours?)$/i, 3600],
  [/^(d|days?)$/i, 86_400],
  [/^(w|wks?|weeks?)$/i, 604_800],
  [/^y$/, 31_536_000],
];

/**
 * Says whether the text is a duration like `90min` or `1h30m`, within the format's limits.
 * A bare `90m` is not one, since it may be meant as months.
 */
export function isDuration(text: string): boolean {
  if (text.length > 100 || !/^ *(\d+ *[a-z]+ *)+$/i.test(text) || /^\d+m$/.test(text)) return false;
  let seconds = 0;
  for (const [, count, unit] of text.matchAll(/(\d+) *([a-z]+)/gi))
    seconds += Number(count) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN);
  return seconds >= 1 && seconds <= LONGEST_DURATION;
}
