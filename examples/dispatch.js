// surmise explain examples/dispatch.js
//
// One small machine, run in two ways. `byTable` looks each operation up by name and calls what it finds. `bySwitch`
// has a call for each operation, and every one of those has a single target.
const inc = (n) => n + 1;
const dec = (n) => n - 1;
const double = (n) => n << 1;
const halve = (n) => n >> 1;
const flip = (n) => ~n;
const mask = (n) => n & 0xffff;

function byTable(table, program, n) {
  for (let i = 0; i < program.length; i++) {
    const operation = table[program[i]];
    n = operation(n);
  }
  return n;
}

function bySwitch(program, n) {
  for (let i = 0; i < program.length; i++) {
    switch (program[i]) {
      case "inc": n = inc(n); break;
      case "dec": n = dec(n); break;
      case "double": n = double(n); break;
      case "halve": n = halve(n); break;
      case "flip": n = flip(n); break;
      case "mask": n = mask(n); break;
    }
  }
  return n;
}

const table = { inc, dec, double, halve, flip, mask };
const program = Array.from({ length: 120 }, (_, i) => Object.keys(table)[(i * 5) % 6]);

let same = true;
for (let round = 0; round < 60000; round++) same &&= byTable(table, program, round) === bySwitch(program, round);
console.log(same);
