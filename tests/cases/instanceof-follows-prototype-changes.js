// An answer that the optimizer works out ahead must follow later changes to either side.
const changes = {
  "middle of the chain": "Object.setPrototypeOf(Middle.prototype, null)",
  "joins the chain": "Object.setPrototypeOf(Base.prototype, Other.prototype)",
  "proxy in the chain": "Object.setPrototypeOf(Base.prototype, new Proxy({}, { getPrototypeOf: () => Other.prototype }))",
  "prototype property": "Base.prototype = {}",
  "hasInstance": "Object.defineProperty(Other, Symbol.hasInstance, { value: () => true })",
  "the object": "Object.setPrototypeOf(kept, Other.prototype)",
};
for (const [name, change] of Object.entries(changes)) {
  const run = new Function(`
    function Base() {} function Middle() {} function Other() {}
    function Leaf(x) { if (!(this instanceof Leaf)) return new Leaf(x); this.x = x; }
    Object.setPrototypeOf(Middle.prototype, Base.prototype);
    Object.setPrototypeOf(Leaf.prototype, Middle.prototype);
    const kept = new Leaf(0), values = [kept, new Base(), new Other(), 1, "s", null, Leaf];
    const kinds = (o) => (o instanceof Leaf ? "l" : "") + (o instanceof Base ? "b" : "") + (!(o instanceof Other) ? "" : "o");
    const fresh = (i) => { const o = Leaf(i); return [o instanceof Leaf, o instanceof Base, o instanceof Other]; };
    const constant = () => [kept instanceof Leaf, kept instanceof Base, kept instanceof Other];
    const all = (i) => [fresh(i), constant(), values.map(kinds)];
    for (let i = 0; i < 3000; i++) Reflect.apply(all, null, [i]);
    ${change};
    return all(1).join(" | ");`);
  console.log(`${name}: ${run()}`);
}
