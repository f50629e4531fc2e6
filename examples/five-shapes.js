// surmise explain examples/five-shapes.js
//
// The same `norm` and the same numbers as in one-shape.js, but the points are built in five ways.
function norm(p) {
  return Math.abs(p.x) + Math.abs(p.y);
}

function total(points) {
  let sum = 0;
  for (let i = 0; i < points.length; i++) sum += norm(points[i]);
  return sum;
}

class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}

function make(kind, x, y) {
  if (kind < 2) return { x, y };
  if (kind === 2) return { y, x };
  if (kind === 3) return { id: 0, x, y };
  if (kind === 4) return new Point(x, y);
  const late = { x };
  late.y = y;
  return late;
}

const points = [];
for (let i = 0; i < 1000; i++) points.push(make(i % 6, i % 100, i % 37));

let sum = 0;
for (let round = 0; round < 20000; round++) sum += total(points);
console.log(sum);
