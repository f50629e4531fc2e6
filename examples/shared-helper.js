// surmise explain examples/shared-helper.js
//
// Five callers pass five callbacks to `fold`. Each busy caller gets a copy of its feedback, and so its own callback
// inlined, where one shared profile would have left a megamorphic call.
function fold(items, start, combine) {
  let result = start;
  for (let i = 0; i < items.length; i++) result = combine(result, items[i]);
  return result;
}

const add = (a, b) => a + b;
const larger = (a, b) => (a > b ? a : b);
const smaller = (a, b) => (a < b ? a : b);
const mix = (a, b) => a ^ b;
const countOdd = (count, n) => count + (n & 1);

const numbers = Array.from({ length: 200 }, (_, i) => (i * 37) % 101);

let sum = 0;
for (let round = 0; round < 160000; round++) {
  sum += fold(numbers, 0, add);
  sum += fold(numbers, 0, larger);
  sum += fold(numbers, 100, smaller);
  sum += fold(numbers, 0, mix);
  sum += fold(numbers, 0, countOdd);
}
console.log(sum);
