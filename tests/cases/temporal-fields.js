const { Duration, Instant, PlainDate, PlainTime, ZonedDateTime } = Temporal;
for (const make of [
  () => PlainTime.from({ hour: -1, minute: 300, nanosecond: 1e9 }),
  () => PlainTime.from({ hour: -1 }, { overflow: "reject" }),
  () => new PlainTime(256),
  () => Temporal.PlainMonthDay.from({ year: 4e9, month: 2, day: 29 }),
  () => PlainDate.from({ year: 2023, month: 258, day: 257 }),
  () => new PlainDate(2 ** 32 + 2000, 1, 1),
  () => PlainDate.from({ era: "reiwa", eraYear: 6, month: 2, day: 29, calendar: "japanese" }),
  () => new Duration(0, 0, 0, 0, 0, 0, 0, -(2 ** 63)),
  () => new Instant(0n).until(new Instant(2n ** 70n + 1n), { largestUnit: "nanoseconds" }),
  () => ZonedDateTime.from("2024-03-09T02:30[America/New_York]").add({ days: 1 }),
  () => ZonedDateTime.from("2024-11-03T01:30-05:00[America/New_York]").with({ minute: 0 }),
  () => new Date(1e12).toTemporalInstant(),
]) {
  try {
    console.log(String(make()));
  } catch (error) {
    console.log(error.name);
  }
}
