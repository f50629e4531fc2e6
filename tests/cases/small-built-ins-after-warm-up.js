// Each function is made hot on its first input, and then given all of them.
const show = (value) => (Object.is(value, -0) ? "-0" : typeof value === "object" ? JSON.stringify(value) : String(value));
function check(name, body, inputs) {
  const attempt = (input) => { try { return body(input); } catch (error) { return error.name; } };
  for (let i = 0; i < 2000; i++) body(inputs[0]);
  console.log(`${name}: ${inputs.map(attempt).map(show).join(" ")}`);
}

check("next", (source) => { const iterator = source.values(); return [iterator.next(), iterator.next().value, iterator.next()]; },
  [[1, 2], [], [, 0.5, 3], new Set("abc"), new Map([[1, 2]]), Uint8Array.of(7)]);
const next = new Map().entries().next;
check("borrowed next", (make) => next.call(make()), [() => new Map([[1, 2]]).entries(), () => new Map().keys(), () => new Set().keys(), () => 1]);
check("is", ([a, b]) => Object.is(a, b), [[check, check], [0, -0], [NaN, 0 / 0], [1, Math.sqrt(1)], ["ab", "a".concat("b")], [1n, BigInt(1)], [{}, {}]]);
check("prototype", (value) => Object.getPrototypeOf(value)?.constructor.name, [{}, [], 1, { __proto__: null }, new Proxy({}, { getPrototypeOf: () => Map.prototype }), null]);
const bytes = new Uint8ClampedArray(1);
check("clamp", (number) => ((bytes[0] = number), bytes[0]), [1.25, 0.5, 1.5, 2.5, 254.5, 255.5, -0.5, -1e300, 1e300, NaN, Infinity]);
const halves = new Float16Array(new ArrayBuffer(4, { maxByteLength: 8 }));
check("halves", (index) => ((halves[index] = 0.1), halves[index]), [1, 2, -1, 1.5]);
check("length", (make) => make().length, [() => (a, b) => a, () => function (a, b = 1) {}, () => Object.defineProperty(() => {}, "length", { value: 9 }), () => Math.max.bind(null, 1), () => class { static length = "own"; }]);
check("order", ([a, b]) => [a < b, a == b, a > b].map(Number).join(""), [[1n, 1], [1n, 1.5], [-1n, -1.5], [0n, -0], [0n, -0.5], [2n ** 63n, 2 ** 63], [2n ** 70n, 1], [-(2n ** 200n), -Infinity], [1n, NaN]]);
check("hypot", (sides) => Math.hypot(...sides), [[3, 4], [2, 3, 6], [3 * 2 ** 600, 4 * 2 ** 600], [3 * 2 ** -600, 4 * 2 ** -600], [NaN, Infinity], [-0, -0]]);
check("power", ([a, b]) => a ** b, [[1.5, 3], [10, 308], [10, -5], [2, -1074], [-8, 1 / 3], [-0, -3], [-Infinity, 0.5], [-0, 0.5], [-1, Infinity], [NaN, 0], [-2, 1023]]);
check("holes", (list) => list.map((item) => item + 1), [[1, , 3, , 5], [, , , 1], [1, ,]]);
check("doubles", ([list, wanted]) => [...Array(70).fill(0.25), ...list].indexOf(wanted), [[[2, 1.5], 1.5], [[2, 1.5], 2], [[-0], 0], [[NaN], NaN]]);
check("case", (text) => text.toUpperCase() + text.toLowerCase(), ["Привет, World", "→ÿµ", "→ß", "→İ", "ΟΔΟΣ ΣΟ", "→ǅ", "→\u{10400}\u{10428}"]);
