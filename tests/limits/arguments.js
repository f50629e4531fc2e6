// Finds every built-in function, and calls each with awkward receivers and arguments.

const zoned = () => Temporal.ZonedDateTime.from("+275760-09-12T00:00[Europe/Paris]");
const detached = () => { const array = new Int32Array(8); array.buffer.transfer(); return array; };
const resizable = () => new ArrayBuffer(16, { maxByteLength: 2 ** 32 });
const revoked = () => { const { proxy, revoke } = Proxy.revocable(function () {}, {}); revoke(); return proxy; };
const answering = value => new Proxy({}, { get: (_, key) => (typeof key === "symbol" ? undefined : value) });

const primitives = [
  undefined, null, true, 0, -0, 1, -1, 2, 0.5, 36, 100, 101, 1e21, 5e-324, NaN, Infinity, -Infinity, Number.MAX_VALUE,
  2 ** 31 - 1, 2 ** 31, -(2 ** 31), 2 ** 32 - 1, 2 ** 32, 2 ** 53 - 1, -(2 ** 53), 2 ** 63, -(2 ** 63), 2 ** 64, 8.64e15,
  0n, -1n, 2n ** 63n, -(2n ** 200n), 8640000000000000000000n, Symbol(), "", "a", "\ud800", "é\u1234", "%", "$<$99$'",
  "9".repeat(400), "1e" + "9".repeat(30), "-271821-04-20T00:00Z", "P4294967295Y", "UTC", "year", "length",
];

const makers = [
  () => ({}), () => [], () => [1, , "a"], () => new Array(2 ** 32 - 1), () => ({ length: 2 ** 53 - 1 }),
  () => x => x, () => () => 2 ** 53, () => /(?<a>)|\1/dgy, () => Object.assign(/./gu, { lastIndex: 2 ** 53 }),
  () => new String("abc"), () => new Number(Number.MAX_VALUE), () => new Number(5e-324), () => Object(-(2n ** 64n)),
  () => new Date(8.64e15), () => new Date(-8.64e15), () => new Date(NaN), () => new Error(), () => new Map([[1, 2]]),
  () => new Set([1]), () => new WeakMap(), () => new WeakSet(), () => new WeakRef({}), () => Promise.resolve(),
  () => new FinalizationRegistry(Object), () => new DisposableStack(), () => new AsyncDisposableStack(),
  () => [1, 2].values(), () => (function* () { for (;;) yield; })(), () => (async function* () {})(), resizable,
  () => new Uint8Array(resizable(), 8), () => new Float64Array(3), () => new DataView(resizable(), 4), detached, revoked,
  () => new SharedArrayBuffer(8, { maxByteLength: 16 }), () => new BigInt64Array(new SharedArrayBuffer(16)),
  zoned, () => zoned().toInstant(), () => zoned().toPlainDate(), () => zoned().toPlainDateTime(),
  () => zoned().toPlainTime(), () => new Temporal.PlainYearMonth(-271821, 4), () => new Temporal.PlainMonthDay(2, 29),
  () => new Temporal.Duration(2 ** 32 - 1), () => new Temporal.Duration(0, 0, 0, 0, 0, 0, 2 ** 53 - 1),
  () => answering(2 ** 31 - 1), () => answering(-(2 ** 53)), () => answering(1), () => ({ days: 1e11, years: 4e9 }),
  () => ({ year: 2 ** 31 - 1, month: 255, day: 2 ** 32, timeZone: "UTC" }),
  () => ({ largestUnit: "year", smallestUnit: "day", unit: "month", roundingIncrement: 1e9, relativeTo: zoned() }),
];

const functions = [];
const seen = new Set([globalThis]);
const samples = makers.map(make => (make === revoked ? {} : make()));

const explore = (holder, path) => {
  if (Object(holder) !== holder || seen.has(holder)) return;
  seen.add(holder);
  for (const key of Reflect.ownKeys(holder).filter(key => key !== "constructor")) {
    const { value, get, set } = Object.getOwnPropertyDescriptor(holder, key);
    for (const target of [value, get, set]) note(holder, target, `${path}.${String(key)}`);
  }
  explore(Object.getPrototypeOf(holder), `${path}.__proto__`);
};

const note = (holder, target, path) => {
  if (typeof target === "function" && !seen.has(target)) {
    const receivers = makers.filter((_, index) => ({}).isPrototypeOf.call(holder, samples[index]));
    functions.push({ holder, target, path, receivers });
  }
  explore(target, path);
};

for (const name of Object.getOwnPropertyNames(globalThis)) note(globalThis, globalThis[name], name);
for (const made of [[].values().map(Object), "".matchAll(/./g), ...samples]) explore(Object.getPrototypeOf(made), "hidden");

const attempt = (index, seed) => {
  const random = bound => ((seed = (Math.imul(seed ^ (seed >>> 15), 1664525) + 1013904223) >>> 0) >>> 8) % bound;
  const pick = list => list[random(list.length)];
  const any = () => (random(3) ? pick(primitives) : pick(makers)());
  const { holder, target, receivers } = functions[index];
  const receiver = random(5) === 0 ? any() : receivers.length ? pick(receivers)() : holder.prototype && holder;
  const list = [any(), any(), any(), any()].slice(0, random(5));
  if (random(4) === 0) list[0] = pick(receivers.length ? receivers : makers)();
  try {
    target.prototype && random(2) ? new target(...list) : target.apply(receiver, list);
  } catch {}
};
