// Ties go away from zero, and what only looks like a tie goes by its exact value.
const numbers = [0, -0, 0.5, 1.5, 2.5, -2.5, 1.005, 1.25, 0.000001, 1e-7, -1e-7, 9.995, 99.5, 25, 1234.5678, 894031250459913.2, 1e21, 5e-324];
for (const n of numbers) {
  console.log([n.toFixed(0), n.toFixed(2), n.toPrecision(1), n.toPrecision(3), n.toExponential(), n.toExponential(1)].join(" "));
}
console.log((0.1).toFixed(30), (123.456).toPrecision(40), (999999999999999900000).toFixed(3));
console.log([255.5, -0.1, 2 ** 70, 1 / 3, -0].map((n) => n.toString(2) + " " + n.toString(16)).join("\n"));
console.log((1 / 3).toString(3), (35.5).toString(36), (0.9999999999999999).toString(7));
console.log([0, -0, 999.9995, 1234567.891, -1e21, 0.0005, 0.0004, 100000, -123456n].map((n) => n.toLocaleString("en-US")).join(" "));
console.log([1e21, 1e-7, -0.5, "0x1g", " \u2003-12\u4e00", "9007199254740993", ""].map((n) => 1 / parseInt(n)).join(" "));
console.log([-0, "1e", "-.5e1x", "Infinityx", "."].map((n) => 1 / parseFloat(n)).join(" "));
console.log([0, 1, 8, 64, 65, 200].map((bits) => BigInt.asIntN(bits, -(2n ** 64n) - 129n) + " " + BigInt.asUintN(bits, -129n)).join("\n"));
console.log(String(Number(2n ** 64n + 2n ** 11n + 1n)), String(Math.f16round(1.00048828125000022204)));
