// A shape that no object has left needs no second check after a call. Each of these leaves one for the first time.
const changes = {
  add: (o) => { o.get = () => "own"; },
  remove: (o) => { delete o.y; },
  removeFirst: (o) => { delete o.x; },
  accessor: (o) => Object.defineProperty(o, "y", { get: () => "getter" }),
  freeze: (o) => Object.freeze(o),
  prototype: (o) => Object.setPrototypeOf(o, { get: () => "other" }),
  table: (o) => { for (let i = 0; i < 300; i++) { o["k" + i] = i; delete o["k" + (i - 1)]; } delete o.x; },
  parent: (o) => { Object.create(o).y; o.y = "parent"; },
};
const opaque = Reflect.apply.bind(null, (change, o) => change?.(o), null);

for (const [name, change] of Object.entries(changes)) {
  // Each change gets shapes and feedback of its own.
  const run = new Function("opaque", "change", `// ${name}
    class Point { constructor(x) { this.x = x; this.y = x + 1; } get() { return this.x; } }
    function given(o, change) { const before = o.y; opaque([change, o]); const y = o.y; try { o.y = 7; } catch {} return [before, y, o.y, o.x, o.get(), Object.keys(o).slice(0, 3)]; }
    function made(i, change) { const o = new Point(i); opaque([change, o]); return [o.y, o.x, o.get(), o instanceof Point]; }
    for (let i = 0; i < 20; i++) new Point(i);
    const fixed = new Point(3);
    function constant(change) { opaque([change, fixed]); return [fixed.y, fixed.x, fixed.get()]; }
    const all = [(change) => given(new Point(1), change), (change) => made(2, change), constant];
    for (let i = 0; i < 2000; i++) for (const one of all) Reflect.apply(one, null, [undefined]);
    return all.map((one) => one(change).map(String).join()).join(" | ");`);
  console.log(`${name}: ${run(opaque, change)}`);
}
