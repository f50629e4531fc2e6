// A calendar: move, format and parse dates. All are local and near noon, so the zone does not matter.
import { addBusinessDays, addMonths, differenceInCalendarDays, eachWeekOfInterval, endOfQuarter, format, formatDistanceStrict, getISOWeek, parse } from "date-fns";
import { createChecksum, createRandom } from "../libraries/support.js";

const EVENTS = 5000;
const { int, pick } = createRandom(202);
const checksum = createChecksum();
const PATTERNS = ["yyyy-MM-dd HH:mm", "EEEE, MMMM do yyyy 'at' h:mm a", "dd.MM.yyyy H:mm", "PP p"];

for (let i = 0; i < EVENTS; i++) {
  const start = new Date(int(2015, 2030), int(0, 11), int(1, 28), int(11, 14), int(0, 59));
  const end = addBusinessDays(addMonths(start, int(2, 6)), int(0, 30));
  const pattern = pick(PATTERNS);
  const text = format(end, pattern);
  if (+parse(text, pattern, start) !== +end) throw new Error(`${text} changed in the round trip`);
  checksum.add([text, getISOWeek(end), differenceInCalendarDays(end, start), format(endOfQuarter(end), "QQQ yy")]);
  checksum.add([formatDistanceStrict(end, start, { unit: "day" }), eachWeekOfInterval({ start, end }).length]);
}
checksum.print();
