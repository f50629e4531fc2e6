// surmise explain --json benchmark.json examples/benchmark-and-program/benchmark.mjs
//
// The benchmark gives `totalArea` boxes of one shape.
import { totalArea } from "./area.mjs";

const boxes = Array.from({ length: 100 }, (_, i) => ({ width: i, height: 3 }));

let sum = 0;
for (let round = 0; round < 200000; round++) sum += totalArea(boxes);
console.log(sum);
