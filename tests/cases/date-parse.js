// Every spelling names its zone, so the results do not depend on the machine's.
for (const text of [
  "2024", "2024-02", "2024-02-30", "2024-02-32", "2024-13-01", "+275760-09-13", "+275760-09-14", "-000001-01-01",
  "-000000-01-01T00:00Z", "2024-02-29T24:00Z", "2024-02-29T24:00:01Z", "2024-02-29t01:02:03.4567z",
  "2024-02-29T01:02+0530", "2024-02-29T01:02+05", "2024-02-29T01Z", "2024-02-29 01:02:03.5 -08:00",
  "Thu, 29 Feb 2024 01:02:03 GMT", "Thu Feb 29 2024 01:02:03 GMT+0100 (Central (European) Time)",
  "February 29, 2024 12:30 AM EST", "29-Feb-24 1:02 pm PDT", "2/29/96 UTC", "2024/2/29 13:00 PM UTC", "Feb 29 UTC",
  "1.2.2024 UTC", "Feb 29 2024 nonsense", "1 2 3 4", "",
]) {
  console.log(`${text} => ${new Date(text).toJSON()}`);
}
