// surmise explain examples/closure-factory.js
//
// Three closures share one piece of bytecode, in which `row[column]` meets three names. Once they are hot, each gets
// feedback of its own, and reads one known field.
function summer(column) {
  return function sumColumn(rows) {
    let sum = 0;
    for (let i = 0; i < rows.length; i++) sum += rows[i][column];
    return sum;
  };
}

const sumWidth = summer("width");
const sumHeight = summer("height");
const sumDepth = summer("depth");

const rows = Array.from({ length: 100 }, (_, i) => ({ width: i, height: 2 * i, depth: 3 }));

let sum = 0;
for (let round = 0; round < 100000; round++) sum += sumWidth(rows) + sumHeight(rows) + sumDepth(rows);
console.log(sum);
