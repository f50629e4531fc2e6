// surmise --jit=eager --trace-opt --trace-deopt examples/type-change.js
//
// `add` meets only integers, so it is compiled to an integer addition behind a guard. The strings fail that guard:
// the interpreter takes over, and still gives the right answer.
function add(a, b) {
  return a + b;
}

let sum = 0;
for (let i = 0; i < 100000; i++) sum = add(sum, 1);
console.log(sum);
console.log(add("type ", "change"));
