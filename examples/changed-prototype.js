// surmise explain examples/changed-prototype.js
//
// Code that calls a method does not check the prototype: it is thrown away if the prototype changes.
class Square {
  constructor(side) {
    this.side = side;
  }
  area() {
    return this.side * this.side;
  }
}

function total(shapes) {
  let sum = 0;
  for (let i = 0; i < shapes.length; i++) sum += shapes[i].area();
  return sum;
}

function installPlugin() {
  Object.setPrototypeOf(Square.prototype, { describe: () => "a shape" });
}

const shapes = [];
for (let i = 0; i < 100; i++) shapes.push(new Square(i));

let sum = 0;
for (let round = 0; round < 200000; round++) {
  if (round === 100000) installPlugin();
  sum += total(shapes);
}
console.log(sum);
