// The console shows each kind of value as Node does.
Error.stackTraceLimit = 0;
const log = console.log;
log(1, -0, 1e21, 2n, NaN, true, null, undefined, Symbol('s'), Symbol(), 'text', [-0, 'a', "it's", `'"`, '\'"`', '\n\x1b\x7f\ud800', '${a}\'"']);
log({}, [], { a: { b: { c: { d: 1 } } } }, [[[[1]]]], { 'a-b': 1, 1: 2, [Symbol('k')]: 3, $a: 1, é: 1, ['__proto__']: 1, [Symbol('a\nb')]: 1 });
log([1, , , 4], Array(5), Object.assign([1], { x: 1 }), Array(1e9), Object.assign([], {5: 1, 1e6: 2}));
log(Array.from({ length: 120 }, (_, i) => i * 7));
log(Array.from({ length: 26 }, (_, i) => 'w'.repeat(i % 7)));
log(Array.from({ length: 12 }, (_, i) => '漢'.repeat(i % 4)));
log(Array.from({ length: 8 }, (_, i) => ({ i })), Array.from({ length: 8 }, (_, i) => [i, i]));
log(Object.assign([1,2,3,4,5,6,7,8], {extra: 'x'}), Object.assign(Array(110).fill(1), {extra: 'x'}));
log(function () {}, function f() {}, () => {}, async function g() {}, function* h() {}, async function* i() {}, class {}, class A extends Map {}, Math.max, log.bind(), Object.assign(function f() {}, { a: 1 }), class S { static x = 1 }, class N extends null {});
log(Object.setPrototypeOf(function f() {}, null), Object.setPrototypeOf(function f() {}, Array.prototype), Object.setPrototypeOf(class K {}, null));
log(new Map([[1, { a: 1 }], ['k', new Set([1])]]), new Set(), new Map(), new WeakMap(), new WeakSet(), new FinalizationRegistry(() => {}));
const m = new Map([[1, 2], [3, 4]]), s = new Set('ab');
log(m.keys(), m.values(), m.entries(), s.values(), s.entries(), new Map().keys(), [][Symbol.iterator](), 'a'.matchAll(/a/g), (function* () {})(), (async function* () {})(), m.keys().map(x => x));
log(new Date(0), new Date(NaN), Object.assign(new Date(0), { a: 1 }), /a\/b/gi, Object.assign(/a/, { b: 1 }), new (class D extends Date {})(0), new (class R extends RegExp {})('x'), Object.setPrototypeOf(/a/, null), Object.setPrototypeOf(new Date(0), null));
log(Object(1), Object('ab'), Object(true), Object(1n), Object(Symbol('s')), Object.assign(Object('a'), { b: 1 }), new (class Nn extends Number {})(-0), Object.setPrototypeOf(Object(1), null));
log(new Uint8Array(3), new Float64Array([1.5, -0]), new BigInt64Array(1), new Uint8Array(0), new ArrayBuffer(3), new SharedArrayBuffer(2), new DataView(new ArrayBuffer(4), 1), new ArrayBuffer(0));
log(new Uint8Array(120), new ArrayBuffer(120));
{ const b = new ArrayBuffer(2); b.transfer(); log(b); }
log(Promise.resolve(1), new Promise(() => {}), Promise.resolve({ a: { b: { c: 1 } } }));
{ const p = Promise.reject(2); p.catch(() => {}); log(p); }
log(Object.create(null), Object.assign(Object.create(null), { a: 1 }), Object.create({}), Object.create(Object.create(null)), new (class P { x = 1; #y })(), new (class { })(), new (class T { get [Symbol.toStringTag]() { return 'tag' } })(), {[Symbol.toStringTag]: 'own'}, new (class L extends Array {})(2), new (class M extends Map {})([[1, 2]]));
log(Object.setPrototypeOf([1], null), Object.setPrototypeOf(new Map([[1, 2]]), null), Object.setPrototypeOf(new Set([1]), null));
log({ get a() { return 1 }, set b(v) {}, get c() { return 1 }, set c(v) {} }, (function () { return arguments })(1, 'a'), Math, JSON, Reflect, Object.prototype, Array.prototype, Function.prototype, (class Q {}).prototype, Map.prototype, Error.prototype);
{ const a = { name: 'a' }, b = [a]; a.self = a; a.b = b; b.push(b); log(a, b); const mm = new Map(); mm.set(mm, mm); log(mm) }
log(new Proxy({ a: 1 }, { get() { throw 1 } }), new Proxy([1], {}), new Proxy(function f() {}, {}), [new Proxy(new Proxy({}, {}), {})]);
{ const r = Proxy.revocable({}, {}); r.revoke(); log(r.proxy); }
log(new Error('plain'), new TypeError(''), Object.assign(new Error('x'), { code: 'E' }), new Error('outer', { cause: new Error('inner') }), new AggregateError([new Error('a')], 'all'), new (class MyError extends Error {})('m'), new (class Odd extends Error {})('m'), { e: new Error('a\nb') }, Object.assign(new Error('n'), {name: 'Named'}), Object.create(Error.prototype), new SuppressedError(1, 2, 'm'));
log({ a: { b: { c: new Error('deep'), d: new Date(0), e: () => {}, f: new Map([[1, 2]]), g: [], h: {}, i: new Uint8Array(1), j: Object.assign(Object.create(null), {a: 1}), k: Object.assign(/a/, {a: 1}), l: Object.assign(() => {}, {a: 1}) } } });
log({ long: 'line one is rather long indeed\nline two is also rather long indeed\nline three' }, ['x'.repeat(10010)].map(s => s.length));
log({ aaaaaaaaaaaaaaaa: 'bbbbbbbbbbbbbbbb', cccccccccccccccc: 'dddddddddddddddd', e: 1 }, { a: 'x'.repeat(66) }, { a: 'x'.repeat(65) }, { a: 'x'.repeat(64) }, { a: 'x'.repeat(63) });
log('%s %s %s %s %s %s %s', 'a', 1n, -0, {a: {b: {}}}, [1, [2]], Symbol('s'), { toString: () => 'own' });
log('%s %s %s %s', new Date(0), null, new Error('e'), class Z {});
log('%d %d %d %d %i %i %f %f %d', '1.5', 2n, {}, '', '2.9px', 3n, '1.5x', Symbol(), -0);
log('%j %j %O %c| %% %x %s', { a: [1] }, undefined, { a: { b: { c: { d: 1 } } } }, 'color: red');
{ const c = {}; c.c = c; log('%j', c); }
log('%o', [1, { a: 1 }]); log('%o', function f(a) {}); log('%o', 'str');
log('100%'); log('%%'); log('%s', 'a', 'b', { c: 1 }); log(1, '%s', 2); log(); log('');
log({ [Symbol.for('nodejs.util.inspect.custom')]() { return 'custom!' } }, [{ [Symbol.for('nodejs.util.inspect.custom')](d) { return { d } } }]);
log(/(?<n>a)/.exec('a'), Object.groupBy([1, 2], x => x % 2));
