// A guard fails in a callee that was inlined into a running loop. The callee then returns or throws into that loop.
function check(value) { if (value.length > 3) throw new RangeError(value); return value; }
function step(i, odd) { return check(i % 4000 === 3999 ? odd : i) + 1; }
function caught(odd) {
  let sum = 0, errors = 0;
  for (let i = 0; i < 20000; i++) try { sum = (sum + step(i, odd)) % 1000; } catch { errors++; }
  return `${sum} ${errors}`;
}
function uncaught(odd) {
  let sum = 0;
  try { for (let i = 0; i < 20000; i++) sum += step(i, odd); } finally { console.log(`finally ${sum}`); }
}
function* resumed(odd) {
  for (let i = 0, sum = 0; i < 9000; i++) { sum += Number(step(i, odd)); if (i % 4500 === 4499) yield sum; }
}
console.log(caught("12"), caught("12345"), caught(0.5));
try { uncaught("12345"); } catch (error) { console.log(`${error}`); }
console.log([...resumed("7")].join());
