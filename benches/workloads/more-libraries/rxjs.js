// A dashboard: push readings through pipelines of operators, in virtual time.
import { Subject, VirtualTimeScheduler, bufferCount, catchError, combineLatest, debounceTime, distinctUntilChanged, filter, groupBy, interval, map, mergeMap, of, range, reduce, scan, share, switchMap, take } from "rxjs";
import { createChecksum, createRandom } from "../libraries/support.js";

const SESSIONS = 60, READINGS = 1000;
const { int, pick } = createRandom(206);
const checksum = createChecksum();

function checked(value) {
  if (value === 13) throw new RangeError("unlucky");
  return value;
}
for (let i = 0; i < SESSIONS; i++) {
  const scheduler = new VirtualTimeScheduler(), threshold = new Subject();
  const readings = interval(5, scheduler).pipe(take(READINGS), map(() => ({ sensor: pick(["a", "b", "c", "d"]), value: int(0, 199) })), share());
  const totals = (group) => group.pipe(reduce((sum, { value }) => sum + value, 0), map((sum) => [group.key, sum]));
  const pipelines = [
    readings.pipe(groupBy(({ sensor }) => sensor), mergeMap(totals)),
    readings.pipe(switchMap(({ value }) => of(value).pipe(map(checked), catchError((error) => of(error.message)))), bufferCount(50)),
    readings.pipe(filter(({ value }) => value > 150), debounceTime(22, scheduler)),
    combineLatest([readings, threshold]).pipe(map(([{ value }, limit]) => value > limit), distinctUntilChanged(), bufferCount(20)),
    range(0, 2000).pipe(scan((sum, n) => (sum * 31 + n + i) % 9973, 0), bufferCount(500, 400)),
  ];
  for (const pipeline of pipelines) pipeline.subscribe((value) => checksum.add(value));
  threshold.next(int(50, 150));
  scheduler.flush();
}
checksum.print();
