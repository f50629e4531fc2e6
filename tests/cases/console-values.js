// How console.log shows each kind of value.
const log = console.log;
log(-0, 1n, Symbol("s"), null, undefined, true, "plain", [-0, 1n, Symbol("s"), "quoted"]);
log("%s is %d, %i, %f%%", "x", "1.5", 2.5, "3.5e0z", "extra");
log("%s %s %s %c%O %z %s", -0, { a: { b: 1 } }, { toString: () => "own" }, "color: red", { a: 1 });
log("%j and 100%", { a: [1] });
log("100%%");
log({}, [], { a: 1, "b-c": 2, 3: 4, [Symbol("k")]: 5 }, Object.create(null));
log({ a: { b: { c: { d: 1 }, e: [], f: [1], g: {} } } });
log(["it's", 'say "a"', `'"`, "'\"`", "\n\t\x01\\", "\ud800"]);
log([1, , , 4], new Array(5), Object.assign([1], { extra: true }));
log(Array.from({ length: 120 }, (_, i) => i * i));
log("abcdefghijklmnopqrstuvwxyz".split(""));
log({ first: "a".repeat(30), second: "b".repeat(30), third: ["c".repeat(30)] });
log({ text: "line one is long enough\n".repeat(4) });
const cycle = { list: [] };
cycle.list.push(cycle);
log(cycle);
class Point { x = 1; #hidden = 2; }
class Point3 extends Point {}
log(new Point(), Point, Point3, class {}, log, () => {}, async function a() {}, function* g() {});
log(Object.assign(function f() {}, { p: 1 }), { get a() { throw 1; }, set b(_) {} });
log(new Map([["a", { b: 1 }]]), new Set([1, "2"]), new Map(), new WeakMap(), new WeakSet());
log(new Date(0), new Date(NaN), /a+/gi, new Number(1), new String("s"), Object(Symbol("t")));
log(new Uint8Array(3), new ArrayBuffer(2), Promise.resolve(1), new Promise(() => {}));
log(Math, (function* () {})(), (function () { return arguments; })(1));
const sparse = [];
sparse[4e9] = 1;
log(sparse);
Error.stackTraceLimit = 0;
class ParseError extends Error {}
log(new TypeError("plain"), [new ParseError("nested")]);
log(Object.assign(new Error("outer", { cause: 1 }), { code: "E1" }));
