// One site whose shapes keep a field in different slots, inside the object and outside it.
const late = (pads, x) => {
  const point = { y: 1 };
  for (let i = 0; i < pads; i++) point["pad" + i] = i;
  point.x = x;
  return point;
};
const points = [{ x: 1, y: 2 }, { y: 3, x: 4 }, { a: 0, b: 0, x: 5 }, late(0, 6), late(7, 7), late(12, 8.5)];
function squares(list, grow) {
  let sum = 0;
  for (const point of list) {
    const before = point.x;
    if (grow) for (let i = 0; i < 9; i++) point["more" + i] = i;
    else point.x = before + 1;
    sum += before * point.x;
  }
  return sum;
}
let total = 0;
for (let round = 0; round < 3000; round++) total += squares(points, false);
console.log(String(total));
console.log(String(squares(points, true)), String(squares([{ z: 1 }], false)), String(squares([late(2, "3")], false)));
