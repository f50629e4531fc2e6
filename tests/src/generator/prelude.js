var log = "", hash = 0, effects = 0, throws = 0, fuse = 0, charge = null;
const { imul } = Math, bits = new Float64Array(1), words = new Int32Array(bits.buffer);

// Runs none of the program's code, and leaves out error messages.
function show(value, deep) {
  if (typeof value === "string") return `"${value}"`;
  if (typeof value === "function") return "function";
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof Error) return value.name;
  let text = Array.isArray(value) ? `array${value.length}` : "object";
  if (!deep) return text;
  const keys = Object.keys(value);
  for (let i = 0; i < keys.length; i++) {
    const property = Object.getOwnPropertyDescriptor(value, keys[i]);
    text += ` ${keys[i]}:${"value" in property ? show(property.value, false) : "accessor"}`;
  }
  return `(${text})`;
}
function mix(word) { hash = imul(hash ^ word, 0x01000193); hash ^= hash >>> 15; }
function note(value) {
  if (typeof value === "number" && value === value) {
    bits[0] = value;
    mix(words[0]);
    mix(words[1] + 1);
  } else {
    const text = show(value, true);
    for (let i = 0; i < text.length; i++) mix(text.charCodeAt(i));
  }
  return value;
}
// Keeps a NaN out of the sum, where it would hide every later value.
function tally(sum, value) { return typeof value === "number" && value - value === 0 ? sum - value : pair(value, sum); }
function pair(first, second) { note(first); return second; }
function fit(value) { return typeof value === "string" && value.length > 24 ? value.slice(-12) : value; }
function attempt(action) { try { action(); } catch (error) { log += `${show(error, true)}\n`; } }
function phase(count, call) {
  let last;
  const late = count - (count >> 2) - 1;
  for (let n = 0; n < count; n++) {
    try { last = call(n, n >= late); } catch (error) { last = error; throws++; }
    note(last);
  }
  log += `calls ${count} throws ${throws} effects ${effects} hash ${hash} last ${show(last, true)}\n`;
  throws = 0;
}
function finish() {
  const state = [g, h, box].concat(objects, arrays, typed, protos);
  for (let i = 0; i < state.length; i++) log += `${show(state[i], true)}\n`;
  return log;
}
// Keeps the text of nested arrays short.
Array.prototype.toString = function () { return `${this.length}`; };

// A side effect that counts, and that sets off a change from inside a callee when the fuse has burnt down.
function poke(value) { effects++; if (--fuse === 0) charge(); return value; }
function arm(length, action) { fuse = length; charge = action; }

var g = 1, scale = 2;
let h = 2.5;
const box = { x: 1, y: 2 };
function helper(x, y) { return poke(x) - y; }
function add(x, y) { return x + y; }
function counter(step) { let count = 0; return (x) => (count = (count + step) % 1000) + (x | 0); }
function count() { return arguments.length > 2 ? arguments[2] : arguments.length; }
function total(first = 7, ...rest) { for (const x of rest) first = first - x; return first; }
function* steps(x) { try { const sent = yield x; yield poke(sent); yield* [x, scale]; } finally { effects++; } }
function Point(x, y) { this.x = x; this.y = poke(y); }
function Either(x, y) { this.x = x; if (y > 1000) return box; }
class Base {
  constructor(x, y) { this.x = poke(x); this.y = y; }
  m(x) { return poke(this.x) - x; }
  get z() { return poke(this.hidden ?? 4); }
  set z(x) { this.hidden = poke(x); }
}
class Derived extends Base {
  #secret = 3;
  w = scale;
  constructor(x, y) { super(y, x); this.#secret = new.target === Derived ? x : y; }
  m(x) { return super.m(x) * (#secret in this ? this.#secret : 2); }
}
const noisy = { valueOf() { return poke(effects & 7); }, toString() { return poke("y"); } };
const callees = [
  (x, y) => fit(add(x, y)), (x, y) => x * y, (x) => poke(x), counter(1), counter(0.5), count, total,
  function () { return this?.x; }, total.bind(null, 5), Math.max, (x) => fit(`${x}`),
  (x) => { if (poke(x) % 64 === 63) throw new RangeError(); return x; },
];
const protos = [
  { z: 5, w: 6, m(x) { return poke(x) * scale; } },
  { get z() { return poke(1.5); }, set w(x) { poke(x); }, m() { return this.y; } },
  Base.prototype,
  Point.prototype,
];
Point.prototype.m = Either.prototype.m = callees[1];
const objects = [
  { __proto__: protos[0], x: 1, y: 2 }, { __proto__: protos[0], y: 1, x: 2.5 }, { __proto__: protos[1], x: "3", y: 4 },
  new Point(1, 2), new Base(3, 4), new Derived(5, 6), { x: 1, y: 2, z: 3, w: 4, m: callees[2] },
  { get x() { return poke(2); }, set x(x) { poke(x); }, y: -0, m: callees[3] },
  new Proxy({ x: 1, y: 2, m: callees[0] }, { get: (target, key) => poke(target[key]) }),
  Object.freeze({ __proto__: protos[0], x: 7, y: 8 }),
];
const arrays = [
  [1, 2, 3, 4, 5, 6, 7, 8], [0.5, -0, NaN, 2 ** 31], [1, , 3, , 5], [1.5, , 2.5], ["a", 1, null, noisy],
  [], new Array(6),
];
const typed = [Int32Array, Float64Array, Uint8Array, Uint8ClampedArray, Float32Array, Uint32Array, Int16Array]
  .map((Type) => new Type([1, -2, 3.5, 300, 2 ** 31, 6, 7, 8]));
const keys = ["x", "y", "z", "w", 0, 1, -1, 1.5];
const values = [0, -0, 1, -1, 0.5, NaN, 2 ** 31 - 1, -(2 ** 31), 2 ** 32, "7", "", true, null, undefined, noisy, box];

class Vec {
  constructor(x, y) { this.x = x; this.y = y; }
  plus(other) { return new Vec(this.x - other.x, this.y * other.y); }
}
function nudge(point, step) { point.x -= step; }
function either(first, second, takesFirst) { return takesFirst ? first : second; }
function refuse(refuses, reason) { if (refuses) throw reason; }
class Figure {
  constructor(side) { this.side = side; }
  get size() { return this.side; }
  area(x) { return this.size * x; }
}
const figures = [
  new Figure(2), new (class extends Figure { area(x) { return x - this.side; } })(3),
  new (class extends Figure { get size() { return poke(super.size) / 2; } })(5),
  new (class extends Figure { depth = 2; area(x) { return super.area(x) % this.depth; } })(7),
  { side: 1, area: (x) => x },
];
// More shapes than a cache holds.
const crowd = values.map((_, i) => (i & 1 ? { [`own${i}`]: 0, x: i, y: i } : { y: 0.5, z: i, [`own${i}`]: 0, x: i }));
function scaler(factor) { return (x) => x * factor; }
const scalers = [2, 3, 0.5, -1].map(scaler), getters = ["x", "y", "z", "w"].map((key) => (object) => object[key]);

// What these do after their first `await` shows in `hash` once the jobs have run.
var spawned = 0;
function spawn(task) { if (spawned++ < 300) task().then(note, note); }
async function* ticks(x) { try { yield x; yield await poke(scale); } finally { effects++; } }
