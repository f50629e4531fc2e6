// Overflow is found by comparing where one operand is not negative, and -0 is harmless once an int32 is added to it.
const functions = [
  (a, b) => a + (b & 0x7fffffff),
  (a, b) => (b & 0x7fffffff) + a,
  (a, b) => a - (b & 0x7fffffff),
  (a, b) => (a & 0x7fffffff) - (b & 0x7fffffff),
  (a, b) => (a & 0x7fffffff) - b,
  (a) => a - -2147483648,
  (a, b) => a * b + 0,
  (a, b) => a * b + b,
  (a, b) => { const product = a * b; return [product + 1, product]; },
  (a, b) => { const product = a * b; return product + product; },
  (a, b) => a % b + a,
  (a, b) => [5, 6, 7][a / b],
];
const edges = [[2147483647, 1], [2147483647, 0], [2147483647, -1], [-2147483648, 1], [-2147483648, 2147483647], [1, 2147483647], [0, -1], [-3, 0], [-4, 2], [2 ** 32 + 2, 1], [2 ** 51, 1], [3, 2]];
const show = (value) => (Array.isArray(value) ? value.map(show).join("/") : Object.is(value, -0) ? "-0" : String(value));
for (const model of functions) {
  console.log(edges.map(([a, b], index) => {
    const copy = new Function(`/* ${index} */ return ${model}`)();
    for (let i = 0; i < 400; i++) copy(i & 1 ? 2 : 4, 2);
    return show(copy(a, b));
  }).join(" "));
}
