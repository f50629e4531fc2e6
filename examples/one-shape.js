// surmise explain examples/one-shape.js
//
// Every point is made by one literal, so each access in `norm` is one check and one load.
function norm(p) {
  return Math.abs(p.x) + Math.abs(p.y);
}

function total(points) {
  let sum = 0;
  for (let i = 0; i < points.length; i++) sum += norm(points[i]);
  return sum;
}

const points = [];
for (let i = 0; i < 1000; i++) points.push({ x: i % 100, y: i % 37 });

let sum = 0;
for (let round = 0; round < 20000; round++) sum += total(points);
console.log(sum);
