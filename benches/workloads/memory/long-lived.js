// Replaces live records at random, and prints the longest time that 1,024 replacements took.
const LIVE = 1.5e6;
let seed = 1;
const randomIndex = () => (seed = (seed * 48271) % 2147483647) % LIVE;
const record = id => ({ id, name: "n" + id, tags: [id, id + 1], next: null });

const records = [];
for (let i = 0; i < LIVE; i++) records.push(record(i));

let longest = 0;
let last = Date.now();
for (let i = 0; i < 12e6; i++) {
  records[randomIndex()] = record(i);
  if (i % 1024 === 0) {
    const now = Date.now();
    longest = Math.max(longest, now - last);
    last = now;
  }
}
console.log(`longest pause: ${longest} ms`);
