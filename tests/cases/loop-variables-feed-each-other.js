// One variable of a loop takes the value that another had in the iteration before, which has another type by then.
function trail(first, next) {
  let older = first;
  for (let i = 0, newer = first; i < 4; i++) {
    const value = next.x;
    older = newer;
    newer = value;
    String(i);
  }
  return older;
}
function fields(a) {
  const point = { x: 0, y: a };
  let last = a;
  for (let i = 0; i < 4; i++) {
    last = point.x;
    point.x = point.z;
    String(i);
  }
  return last;
}
const results = new Set();
for (let n = 0; n < 5000; n++) results.add(trail(n | 0, { x: n & 1 ? "odd" : null })).add(fields(n));
console.log([...results]);
