// surmise explain examples/type-change.js
//
// `add` meets only integers, so it is compiled to an integer addition behind a guard, and inlined in `sumAll`. A
// string fails that guard: the interpreter takes over, and still gives the right answer.
function add(a, b) {
  return a + b;
}

function sumAll(start, values) {
  let sum = start;
  for (let i = 0; i < values.length; i++) sum = add(sum, values[i]);
  return sum;
}

const numbers = Array.from({ length: 100 }, (_, i) => i);
let sum = 0;
for (let round = 0; round < 200000; round++) sum = sumAll(round, numbers);
console.log(sum);
console.log(sumAll("digits: ", [1, 2, 3]));
