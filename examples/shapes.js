// surmise --jit=off --trace-ic --max-polymorphism 3 examples/shapes.js
//
// Objects share a shape when they have the same properties in the same order. The cache at `point.x` remembers each
// shape that it meets, up to a limit.
function getX(point) {
  return point.x;
}

function show(label, point) {
  console.log(label);
  for (let i = 0; i < 100; i++) getX(point);
}

show("a first shape", { x: 1, y: 2 });
show("the same shape", { x: 3, y: 4 });
show("another order", { y: 2, x: 1 });
show("a third shape", { z: 3, y: 2, x: 1 });
show("one too many", { w: 4, z: 3, y: 2, x: 1 });
