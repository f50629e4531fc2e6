// A calendar: parse, shift, compare and format dates.
import moment from "moment";
import { createChecksum, createRandom } from "../libraries/support.js";

const EVENTS = 12000;
const { int, pick } = createRandom(308);
const checksum = createChecksum();
const start = moment.utc("2020-02-29T12:00:00Z");
for (let i = 0; i < EVENTS; i++) {
  const date = moment.utc(`${int(1, 28)}/${int(1, 12)}/${int(1990, 2040)} ${int(0, 23)}:30`, "D/M/YYYY H:mm");
  const later = date.clone().add(int(1, 400), pick(["days", "weeks", "months", "hours"])).endOf(pick(["day", "isoWeek", "quarter"]));
  checksum.add([later.format("dddd, MMMM Do YYYY, h:mm a [week] W"), later.from(start), later.diff(date, "days"), moment.utc(later.toISOString()).dayOfYear()]);
}
checksum.print();
