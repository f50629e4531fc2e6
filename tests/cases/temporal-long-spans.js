// Counting this many lunisolar months would take minutes, so it is refused.
const start = new Temporal.PlainDate(2000, 1, 1, "chinese");
const end = new Temporal.PlainDate(270000, 1, 1, "chinese");
const long = Temporal.Duration.from({ days: 9e7 });
for (const count of [
  () => start.until(end, { largestUnit: "months" }),
  () => start.since(end, { smallestUnit: "months" }),
  () => long.round({ largestUnit: "months", relativeTo: start }),
  () => long.total({ unit: "months", relativeTo: start }),
  () => start.until(end),
  () => start.until(start.add({ years: 19 }), { largestUnit: "months" }),
]) {
  try {
    console.log(String(count()));
  } catch (error) {
    console.log(error.name);
  }
}
