// Variables live in registers that instructions read and write directly, which must never show.
const show = (label, f) => {
  try {
    console.log(label, JSON.stringify(f(1, 2)));
  } catch (error) {
    console.log(label, error.name);
  }
};
const fail = () => { throw new RangeError(); };

show("left operand", (a) => a + (a = 10) + a++ + a);
show("compound", (a) => (a += a *= 3));
show("postfix into itself", (a) => { a = a++; return a; });
show("comparison", (a) => (a < (a = 5) ? "less" : "not less"));
show("object of a store", () => { let o = {}; const first = o; o.p = o = 1; return first; });
show("key of a store", (i) => { const list = [0, 0, 0]; list[i] = ++i; return list; });
show("callee", () => { let f = () => "old"; return f((f = () => "new")); });
show("receiver", () => { let o = { n: 1, get() { return this.n; } }; return o.get((o = { n: 2 })); });
show("read while built", (a) => { a = { first: 0, [a]: a, ...[a] }; return a; });
show("logical", (a, b) => { a = (b && 0) || a; return a; });
show("template", (a) => { a = `<${a}${a}>`; return a; });
show("source of a pattern", () => { let a = [1, 2], b; [a, b] = a; return [a, b]; });
show("default sees the old value", (a) => { [a = a + 1] = []; return a; });
show("discriminant", (a) => { switch (a) { case (a = 2): return "new"; case 1: return "old"; } });
show("half-made value", (a) => { try { a = [...[0], fail()]; } catch {} return a; });
show("result before finally", (a) => { try { return a; } finally { a = 2; } });
show("var in a loop", () => { const seen = []; for (let i = 0; i < 2; i++) { seen.push(v); var v = i; let w; seen.push(w); w = i; } return seen; });
show("skipped declaration", (a) => { switch (a) { case 0: let late = 0; case 1: return late; } });
show("repeated parameter", function (a, a) { return [a, arguments[0]]; });
show("arguments beside with", function (a) { with ({}) { return (() => a)() + arguments[1]; } });
show("super from an arrow", () => new (class extends Object { field = 1; constructor() { (() => super())(); } })());
show("scope above a home object", (a) => ({ __proto__: { n: 2 }, m() { return (() => a + super.n)() + a; } }).m());
