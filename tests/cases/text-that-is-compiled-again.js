// Compiled text is remembered, but each run has its own variables, classes, patterns and template objects.
function direct(x) { return eval("x + 1"); }
function shadowed(x) { { let x = 100; return eval("x + 1"); } }
function strict() { "use strict"; eval("var leaked = 1"); return typeof leaked; }
function sloppy() { eval("var leaked = 1"); return typeof leaked; }
globalThis.x = 1000;
let sum = 0;
for (let i = 0; i < 3000; i++) sum += direct(i) + shadowed(i) + (0, eval)("x + 1") + Function("x", "return x + 1")(i);
console.log(`${sum} ${strict()} ${sloppy()} ${strict()}`);

const twice = (text) => [eval(text), eval(text)];
for (const text of ["/a/g", "(class { static #p })", "(s => s)`a`", "(() => (s => s)`a`)()", "[1, 2]", "(function () {}).prototype"]) {
  const [first, second] = twice(text);
  console.log(`${text} ${first === second}`);
}
const [A, B] = twice("(class { #p; static has(o) { return #p in o } })");
console.log(`${A.has(new A())} ${A.has(new B())}`);

const counters = twice("{ let n = 0; () => ++n }");
for (let i = 0; i < 3000; i++) counters[i % 3 ? 0 : 1]();
console.log(counters.map((count) => count()).join());

const Generator = (function* () {}).constructor;
console.log([Function("a", "b", "return 1"), Function("a, b", "return 1"), Function("a", "return 1"), Generator("a", "return 1")].map((f) => f.toString().split("\n")[0]).join(" | "));
(0, eval)("var again = 1");
delete globalThis.again;
(0, eval)("var again = 1");
console.log(`${again}`);
