const show = date => console.log(`${date.toJSON()} ${date.toUTCString()} ${date.getUTCDay()}`);
for (const time of [-1, 8.64e15, -8.64e15, 8.64e15 + 1, -62167219200001]) show(new Date(time));
for (const parts of [[99], [1900, 1, 29], [2000, -25, 400, -1], [2000, 1e20], [3e5, 0, -3e7]]) {
  show(new Date(Date.UTC(...parts)));
}

// A setter works from the time that the date had before its arguments were converted.
const date = new Date(0);
date.setUTCHours({ valueOf: () => (date.setTime(NaN), 5) }, 90);
show(date);
date.setTime(NaN);
date.setUTCMonth(1);
show(date);
date.setUTCFullYear(12);
show(date);

const local = new Date(2021, 0, 15, 0, 5, 9);
console.log(`${local.toDateString()} ${local.toLocaleDateString("en-US")} ${local.getYear()}`);
console.log(String(Date.parse(local.toString()) === local.getTime()));
