// Loops over keys, spreading, binding, and locked arrays, where optimized code has relied on how objects are laid out.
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
const table = (count) => Object.fromEntries(Array.from({ length: count }, (_, i) => ["k" + i, i]));
const gapped = () => { const made = table(5); delete made.k1; return made; };
const sources = [
  () => ({}), () => ({ b: 2, a: 1.5 }), () => table(7), gapped, () => Object.freeze({ a: 1, b: 2 }), () => ({ a: 1, b: 2, 0: "zero" }),
  () => ({ get a() { return "got"; }, b: 2 }), () => Object.defineProperty({ a: 1, b: 2, c: 3 }, "b", { enumerable: false }),
  () => Object.assign(Object.create({ up: 1 }), { a: 1 }), () => "ab", () => null, () => new Proxy({ a: 1 }, {}), () => Object.assign(() => {}, { a: 1 }),
].map((make) => () => [make()]);
const usual = () => [{ a: 1, b: 2 }];
check((o) => { const seen = []; for (const key in o) seen.push(key, o[key], Object.hasOwn(o, key)); return seen; }, usual, sources);
check((o) => { const seen = [], other = { a: 5, b: 6 }; for (const key in o) seen.push(other[key], other.hasOwnProperty(key)); return seen; }, usual, sources);
check((o) => { const seen = []; for (const key in o) { seen.push(o[key]); o.a = 9; o[key] += 1; seen.push(o[key]); } return seen; }, usual, sources);
const changes = [(o, key) => delete o[key], (o) => delete o.k3, (o, key) => Object.defineProperty(o, key, { get: () => "got" }), (o) => (o.more = 1), Object.freeze];
for (const make of [() => table(5), gapped]) {
  check((o, change) => { const seen = []; for (const key in o) { change(o, key); seen.push(o[key], o.hasOwnProperty(key)); } return seen; }, () => [make(), () => {}], each(changes, (change) => [make(), change]));
}

check((o) => (o.a, { ...o, c: 3 }), usual, sources);
check((o) => (o.a, { c: 3, b: 0, ...o }), usual, sources);
check((o) => { const { a, ...rest } = o; return rest; }, usual, sources);
check((o, x) => { o.k0; const copy = { ...o }; copy.k5 = x + 1; return [copy, o]; }, () => [table(7), 1], [() => [table(7), "a"]]);
for (const copy of [(o) => ({ ...o }), (o) => Object.assign({}, o)]) {
  for (const large of [table(20), table(300), { ...table(20), ["__proto__"]: null }]) {
    const sums = [];
    for (const change of [() => {}, () => (large.k1 = "text"), () => (large.more = 1), () => delete large.k2, () => (large[3] = 3), () => Object.defineProperty(large, "k4", { get: () => 1000 })]) {
      change();
      for (let i = 0; i < 12; i++) copy(large).k0 = -1;
      const made = copy(large);
      sums.push(Object.keys(made).length, JSON.stringify(made).length, made.k0, Object.getPrototypeOf(made) === null);
    }
    console.log(sums.join());
  }
}

const total = (...items) => items.length + ":" + items.map(show);
check((list) => total(...list), () => [[1, 2]], each([[], [1, , 3], [0.5], "ab", new Set([1]), Object.freeze([1]), 1], (list) => [list]));
check((list) => [list.push(...list), list], () => [[1, 2]], [() => [[0.5, "a"]]]);
check((list) => (function () { list[0] = "changed"; return arguments[0]; })(...list), () => [[1]], []);

check((x, look) => { function add(a, b, c) { return this.k + a + b; } const bound = add.bind({ k: 1 }, x); return [bound(2), look && [bound.name, bound.length, new bound() instanceof add, Reflect.ownKeys(bound)]]; }, () => [1], [() => ["a"], () => [1, true]]);
check((f) => { const bound = f.bind(); return [bound.name, bound.length, bound.bind(0, 1).name]; }, () => [total], each([Math.max, class Named {}, Object.defineProperty((a) => {}, "name", { value: 1 })], (f) => [f]));
const renamed = function before(a, b) {}, early = renamed.bind(null, 1);
Object.defineProperties(renamed, { name: { value: "after" }, length: { value: 9 } });
console.log(early.name, early.length, renamed.bind().name, renamed.bind().length, outcome(() => new ((() => {}).bind())(), []));
const looks = [(f) => f.name, (f) => typeof f.prototype, (f) => delete f.id, (f) => delete f.name, (f) => (f.length = 5), Object.isFrozen, (f) => Object.freeze(f).length, (f) => Object.create(f).id, (f) => f.bind().name];
check((look) => { const made = function (a) {}; made.id = 1; made.tag = "t"; return [made.id, look(made), made.id, made.tag, Object.getOwnPropertyNames(made).filter((key) => !/^(arguments|caller)$/.test(key))]; }, () => [() => {}], each(looks, (look) => [look]));

const locks = [Object.seal, Object.freeze, Object.preventExtensions, (list) => Object.freeze(Object.seal(list)), (list) => Object.seal(Object.freeze(list))];
const described = (list) => Object.entries(Object.getOwnPropertyDescriptors(list)).map(([key, { value, writable, configurable }]) => `${key}=${value}${writable ? "w" : ""}${configurable ? "c" : ""}`).join(" ");
for (const action of [
  "list[0] = 'x'", "list[1] = 2", "list[3] = 4", "delete list[0]", "delete list[1]", "list.length = 1", "list.length = 3", "list.length = 5", "list.push(1)", "list.pop()", "list.reverse()", "list.fill(0, 2)", "list.sort()",
  "Object.defineProperty(list, 0, { value: 1 })",
  "[Object.defineProperty(list, 0, { writable: false })[0], Reflect.set(list, 0, 9), Reflect.set(list, 2, 9), Object.freeze(list).length]",
  "Object.defineProperty(list, 'length', { writable: false })",
  "new (class extends (function () { return list; }) { [0] = 5; })()",
  "[list[0], list[1], list[9], 1 in list, list.slice(1), list.concat(list), list.map((x) => x), list.with(0, 0), [...list], list.includes(), Object.isFrozen(list), Object.isSealed(list), Object.keys(list)]",
]) {
  check(`(list) => { "use strict"; let result; try { result = ${action}; } catch (error) { result = error.name; } return [result, described(list)]; }`, () => [Object.seal([1, 2, 3])], each(locks, (lock) => [lock([1, , 2.5])]));
}

for (const body of [
  "if (arguments.length < 2) b = a; return [a, b, arguments[0], arguments[2]];", "b = 5; return [b, arguments[1]];", "a++; return [a, arguments[arguments.length - 1]];",
  "b = 5; return Array.of.apply(null, arguments);", "b += 1; return [(() => b)(), arguments[0]];", "for (var b in { k: 1 }); [a] = [7]; return [a, b, arguments.length];",
]) check(`function (a, b) { ${body} }`, () => [1, 2], [() => [1], () => [1, 2, 3]]);

const heirs = [
  () => Object.defineProperty(Object.create({ a: 1, b: 2 }), "a", { value: 0 }), () => Object.setPrototypeOf([1, , 3], { length: 1, up: 2 }), () => Object.setPrototypeOf(() => {}, { name: 1, up: undefined }),
  () => Object.assign(Object.create({ 1: "up", a: 1 }), { 0: 0, a: 2 }), () => Object.assign(Object.freeze([1]).slice(), { a: 1 }),
].map((make) => () => [make()]);
check((o) => { const seen = []; for (const key in o) { seen.push(key, o[key]); delete o[2]; delete Object.getPrototypeOf(o).b; } return [seen, Object.keys(o)]; }, () => [[1]], heirs);
check((o) => Object.entries(o), () => [gapped()], each(["k3", "k0"], (key) => [Object.defineProperty(gapped(), "k2", { get() { delete this[key]; this.k4 = "late"; return 2; } })]));
check((items) => { const first = items.next().value; return [first, ...items, items.next().done]; }, () => [new Set([1, 2]).values()], [() => [new Map([[1, 2], [3, 4]]).entries()], () => ["abc"[Symbol.iterator]()], () => [new Uint8Array(2).keys()]]);
check((items) => { let sum = 0; for (const item of items) { sum += item; if (item === 9) items.buffer.transfer(); } return sum; }, () => [Uint8Array.of(1, 2)], [() => [Uint8Array.of(9)], () => [Float32Array.of(0.5, NaN)]]);
check((o) => { let key; for (key in o) if (key === "b") break; return [o?.[key], key]; }, usual, sources);
check((o) => { const seen = []; for (const outer in o) for (const inner in o) seen.push(o[outer] + o[inner]); return seen; }, usual, sources);
