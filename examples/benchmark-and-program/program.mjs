// surmise explain --json program.json examples/benchmark-and-program/program.mjs
// surmise explain --diff benchmark.json program.json
//
// The program gives it the same numbers, in boxes that start with whichever style they have.
import { totalArea } from "./area.mjs";

const styles = ["color", "border", "margin", "padding", "shadow", "opacity", "cursor", "font", "align", "float"];
const boxes = Array.from({ length: 100 }, (_, i) => ({ [styles[i % 10]]: true, width: i, height: 3 }));

let sum = 0;
for (let round = 0; round < 200000; round++) sum += totalArea(boxes);
console.log(sum);
