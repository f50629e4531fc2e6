// A calculator: parse, differentiate and evaluate formulas, with matrices, fractions and units.
import { derivative, evaluate } from "mathjs";
import { createChecksum, createRandom } from "../libraries/support.js";

const ROUNDS = 60;
const { int, pick, list } = createRandom(406);
const checksum = createChecksum();
const term = () => pick([`${int(2, 9)} x^${int(2, 4)}`, `x * (x + ${int(1, 9)})`, `${int(1, 9)} x`]);
const matrix = () => JSON.stringify(list(8, () => list(8, () => int(-9, 9))));
for (let i = 0; i < ROUNDS; i++) {
  const slope = derivative(list(3, term).join(" + "), "x"), code = slope.compile();
  checksum.add([slope.toString(), list(200, (x) => code.evaluate({ x }))]);
  checksum.add(evaluate(`${matrix()} * transpose(${matrix()}) + 1`).toString());
  checksum.add(evaluate(`[fraction(${int(1, 9)}, 7) + fraction(1, 3), ${int(1, 99)} km / h to m / s]`).format(6));
}
checksum.print();
