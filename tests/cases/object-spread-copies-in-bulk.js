const show = (value) => console.log(JSON.stringify(value));
const table = { 5: "five", 1: "one" };
for (let i = 0; i < 200; i++) table["key" + i] = i;
for (let i = 0; i < 40; i += 2) delete table["key" + i];
const copy = { ...table };
copy.key1 = copy[1] = "changed";
copy.key0 = "last";
delete table.key3;
show([table.key1, table[1], copy.key3, "key0" in table, Object.keys(copy).slice(0, 4), Object.keys(copy).at(-1)]);
show([{ ...{ 4000000000: 1, 7: 2, a: 3 } }, { ...Object.freeze({ a: 1, 2: 3 }) }, { x: 0, ...Object.seal({ b: 1 }) }]);

const symbol = Symbol("s");
class Returns { constructor(object) { return object; } }
class Stamp extends Returns { #mark; static has(object) { return #mark in object; } }
show([{ ...{ [symbol]: 1 } }[symbol], Stamp.has({ ...new Stamp({ a: 1 }) })]);

const order = [];
const noisy = { get [symbol]() { order.push("symbol"); }, get a() { order.push("a"); delete this.b; }, b: 1, get c() { order.push("c"); } };
const { c, ...rest } = noisy;
show([order, Object.keys(rest), Object.getOwnPropertyDescriptor(table, 5), Object.keys(Object.getOwnPropertyDescriptor(noisy, "a"))]);
