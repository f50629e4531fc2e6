// Built-ins that optimized code does itself give the same for edge values, and for values that it did not expect.
function outcome(run, args) {
  try { return show(run(...args)); } catch (error) { return error.name; }
}
function show(value) {
  if (Array.isArray(value)) return `[${Array.from(value, show)}]`;
  return Object.is(value, -0) ? "-0" : typeof value === "object" ? JSON.stringify(value) : String(value);
}
// Each odd call gets a copy of the function that has met only the usual one, and then all meet one copy in turn.
function check(source, usual, odd) {
  let serial = 0;
  const warmed = () => {
    const run = eval(`(${source}) // ${serial++}`);
    for (let i = 0; i < 40; i++) run(...usual());
    return run;
  };
  const shared = warmed();
  console.log(String(source));
  console.log("  " + odd.map((args) => outcome(warmed(), args())).join(" | "));
  console.log("  " + [...odd, usual].map((args) => outcome(shared, args())).join(" | "));
}
const each = (values, make) => values.map((value) => () => make(value));
const numbers = [0, -0, -1, 1.5, 2 ** 31, 2 ** 53 - 1, 2 ** 53, -(2 ** 53), 1e308, NaN, Infinity, -Infinity, "7", "x", "", null, undefined, true, 3n, 2n ** 70n, { valueOf: () => 2 }];
for (const usual of [1, 0.5]) {
  check((x) => [Number.isInteger(x), Number.isSafeInteger(x), Number.isFinite(x), Number.isNaN(x)].map(Number).join(""), () => [usual], each(numbers, (x) => [x]));
  check((x) => +isFinite(x) + 2 * isNaN(x) + 4 * Number.isInteger(x / 2), () => [usual], each(numbers, (x) => [x]));
}
check((x) => [Number(x), String(x), Boolean(x), Object.is(x, 0)], () => ["1"], each([...numbers, Symbol()], (x) => [x]));

const positions = [0, -0, 2, 3, 4, -1, -3, -4, -5, 1.5, "1", undefined, 2 ** 31, -(2 ** 31)];
check((list, at) => list.at(at), () => [[1, 2, 3], 1], each(positions, (at) => [[1, , 3.5], at]));
check((list) => list.at(-1), () => [[1]], each([[], ["a"], Object.freeze([4]), "ab", new Uint8Array([9])], (list) => [list]));
check((text, at) => escape(text.at(at)), () => ["abc", 1], each(positions, (at) => ["a€c", at]));
check((text, at) => text.codePointAt(at), () => ["abc", 1], each(positions, (at) => ["\ud83d\ude00\ud83d\ud83d", at]));

const counting = (buffer) => (new Uint8Array(buffer).forEach((_, i, all) => (all[i] = 0xf7 + i)), new DataView(buffer, 1));
const view = () => counting(new ArrayBuffer(13));
const detached = () => { const made = view(); made.buffer.transfer(); return made; };
const views = [detached, () => counting(new ArrayBuffer(13, { maxByteLength: 20 })), () => counting(new SharedArrayBuffer(13)), () => Object.create(DataView.prototype), () => new DataView(new ArrayBuffer(0))];
for (const type of ["Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32", "Float32", "Float64"]) {
  const offsets = each([4, 5, 8, 9, 11, 12, -1, 1.5, 2 ** 31 - 1], (at) => [view(), at, at & 1, -1.5]);
  const values = each([2 ** 32 + 5, 1e40, "3", 1n], (value) => [view(), 1, "yes", value]);
  check(`(view, at, little, value) => [view.get${type}(at), view.get${type}(at, true), view.set${type}(at, value, little), view.get${type}(at, little), view.getUint8(at)]`, () => [view(), 0, false, 7], [...offsets, ...values]);
}
check((view) => view.getUint16(0), () => [view()], views.map((make) => () => [make()]));
check((view) => view.byteLength, () => [view()], views.map((make) => () => [make()]));
check((view, bytes) => [bytes[1], view.setUint8(0, bytes[1] + 1), bytes[1]], () => { const made = view(); return [made, new Uint8Array(made.buffer)]; }, []);

const wanted = [1, 2.5, 0, -0, NaN, undefined, "ab", "a" + "b".repeat(1), null, 1n];
check((list, x) => [list.indexOf(x), list.includes(x)], () => [[1, 2], 2], each(wanted, (x) => [[, "ab", -0, 2.5, NaN, 1, 1n], x]));
check((list, x, from) => list.indexOf(x, from), () => [[1, 2], 2], each([1, -1, 9], (from) => [[1, 1, 2], 1, from]));
check((map, key) => [map.has(key), map.get(key), map.set(key, 5).get(key), map.size], () => [new Map(), 1], each(wanted, (key) => [new Map([[0, 1], [NaN, 2], ["ab", 3], [1n, 4]]), key]));
check((map) => Map.prototype.get.call(map, 1), () => [new Map()], each([new Set(), new WeakMap(), 1, undefined], (map) => [map]));
check((set, count) => { for (let i = 0; i < count; i++) set.add(i); return set.size; }, () => [new Set(), 3], [() => [new Set(), 20000]]);
check((object, key) => [Object.hasOwn(object, key), object.hasOwnProperty(key)], () => [{ a: 1 }, "a"], [
  ...each([0, 1, 2, -1, "0", "length"], (key) => [[1, , 3].slice(0, 2), key]),
  ...each(["ab", () => {}, new Proxy({ length: 1 }, {}), null], (object) => [object, "length"]),
]);
check((text) => { switch (text) { case "": return 0; case "ab": return 1; case "a€": return 2; case "1": return 3; } }, () => ["xy"], each(["", "ab", "a€", "ac", "1", "€b", "šb"], (text) => [(text + "€").slice(0, -1)]));

const edges = [0n, 1n, -1n, 7n, -7n, 64n, 127n, 128n, 2n ** 63n, 2n ** 64n - 1n, -(2n ** 64n), 2n ** 127n - 1n, -(2n ** 127n), 2n ** 127n, 2n ** 128n - 1n, 1n - 2n ** 128n, 2n ** 128n, -(2n ** 130n)];
for (const operator of ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "**", "<", ">=", "===", "!="]) {
  const run = eval(`(a, b) => a ${operator} b`), grows = /<<|>>|\*\*/.test(operator);
  let hash = 0;
  for (const a of edges) for (const b of grows ? edges.slice(0, 8) : edges) for (const unit of outcome(run, [a, b])) hash = (hash * 31 + unit.charCodeAt()) | 0;
  console.log(operator, hash, outcome(run, [1n, 1]));
}
check((a) => { let b = a, c = a; return [-a, ~a, ++b, c--, c, BigInt.asIntN(64, a), BigInt.asUintN(7, a), Number(a), new Set([a]).has(a + 1n - 1n)]; }, () => [5n], each(edges, (a) => [a]));
check((x) => BigInt(x), () => [1], each([...numbers.filter((x) => x !== 1e308), 2 ** 63, -(2 ** 63)], (x) => [x]));

check((x) => +x, () => ["12.5"], each(["1e3", "1e", "1_0", "0x1f", "007", "1.", "1 ", "1e999", "1n", "", 1n], (x) => [x]));
let digits = 0;
for (let i = 1; i < 3000; i++) for (const x of [i / 7, i * 1.25, -0.005 * i, Number("1e" + (i % 50 - 25)), Number("1e" + i % 16) - 1 / (1 << i % 31)]) {
  for (const unit of x.toPrecision(1 + i % 14) + x.toExponential(i % 13)) digits = (digits * 31 + unit.charCodeAt()) | 0;
}
console.log(digits, (0).toPrecision(3), (5e-324).toPrecision(2));
check((a, b) => a + b, (() => { let turn = 0; return () => [["a", 1], [1.5, "b"], [1, 2]][turn++ % 3]; })(), [() => [null, "a"], () => ["a", 1n], () => ["a", Symbol()], () => [[1], "a"], () => [true, 1]]);
check((text, look) => { const pattern = /a/g; if (text) pattern.lastIndex = text.length - 1; return [look(pattern, text), pattern.lastIndex]; }, () => ["", () => 0], [() => ["ba", (pattern, text) => pattern.test(text)], () => ["b", (pattern) => String(pattern.compile("c"))]]);
