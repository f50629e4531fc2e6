const tag = Symbol("tag");
const make = () => ({
  [tag]: 0,
  get a() { delete this.b; Object.defineProperty(this, "c", { enumerable: false }); this.d = "new"; this.e = 1; return 1; },
  b: 2, c: 3, d: 4,
});
console.log(JSON.stringify(Object.entries(make())), JSON.stringify(Object.values(make())));
console.log(Reflect.ownKeys(Object.assign({}, make())).map(String).join());

const table = { x: 1, y: 2, z: 3 };
delete table.x;
const seen = [Object.keys(table).join()];
table.w = 4;
seen.push(Object.keys(table).join());
Object.defineProperty(table, "y", { enumerable: false });
seen.push(Object.keys(table).join());
table[1] = 0;
Object.keys(table).push("extra");
seen.push(Object.keys(Object.freeze(table)).join(), Object.keys(Object.freeze({ p: 1 })).join());
console.log(seen.join(" "));

const frozen = Object.freeze([1, 2]), sealed = Object.seal([1, 2]);
console.log([frozen, sealed, Object.freeze(() => 0)].map(o => `${Object.isFrozen(o)}/${Object.isSealed(o)}`).join());
const values = [undefined, null, 1, "", true, 1n, tag, [], new Proxy([], {}), Object(1), Object(tag), /a/, new Date(0), Error()];
console.log(values.map(value => Object.prototype.toString.call(value)).join());
