// Optimized code may hold only the address of an array's elements. What they refer to must survive a collection.
function churn() {
  const list = [];
  for (let i = 0; i < 300; i++) list.push({ i });
  return list.sort(() => 0).length;
}
function temporary(i) {
  const pair = [{ x: i }, { x: i + 1 }];
  const first = pair[i & 1].x;
  churn();
  churn();
  return first + pair[(i + 1) & 1].x;
}
let sum = 0;
for (let i = 0; i < 200; i++) sum += temporary(i);
console.log(`${sum}`);

function make(x) {
  return Object.assign({}, ...[..."abcdefghijkl"].map((name) => ({ [name]: { x } })));
}
function late(x, rounds, sink) {
  const object = make(x), first = object.k;
  for (let i = 0; i < rounds; i++) sink.last = { i };
  return [first, object.l];
}
sum = 0;
for (let i = 0; i < 40; i++) sum += late(i, 3000, { last: null })[1].x;
console.log(`${sum}`);
