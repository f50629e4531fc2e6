class Shape { #side; constructor(side) { this.#side = side; } get side() { return this.#side; } }
class Square extends Shape { corners = 4; get area() { return super.side * this.corners; } }
function add(a, b) { return a + b; }
function total() { let sum = 0; for (let i = 0; i < arguments.length; i++) sum += arguments[i]; return sum; }
let latest;
const countdown = { [Symbol.iterator]: () => ({ left: 8, next() { return { value: this.left, done: this.left-- === 0 }; } }) };
function tail() { return Array.prototype.slice.call(arguments, 1); }
function* twice(end) { yield* count(end); yield* count(end); }
function fail(value) { throw value; }
function* count(end) { for (let i = 0; i < end; i++) yield i; }
async function* countLater(end) { for (let i = 0; i < end; i++) yield i; }
const options = { width: 1, depth: 3 };
function area({ width = 2, height = 4, depth = 1 } = {}) { return width * height * depth; }
function forward(first, second) { return add.apply(this, arguments) + Array.from(arguments).length; }
function overload(first, second) { if (arguments.length < 3) second = first; return arguments[0] + second; }
function logged(...items) { return add(...items); }
function tag(parts, ...values) { return parts[1] + values[0]; }
class Counter { static #made = 0; #count = 0; constructor() { Counter.#made++; } #step() { return ++this.#count; } next() { return this.#step(); } static is(value) { return #count in value; } }
class Failure extends Error { constructor(code) { super("failed"); this.code = code; } }
class Button { constructor(id) { this.id = id; this.press = this.press.bind(this); } press() { return this.id; } }
const buttons = range(8, (i) => new Button(i));
const price = { valueOf: () => 3, toString: () => "three" };
class Emitter { listeners = {}; on(name, listener) { (this.listeners[name] ??= []).push(listener); return this; } emit(name, ...items) { for (const listener of this.listeners[name] ?? []) listener.apply(this, items); } }
const emitter = new Emitter().on("alpha", (value) => (latest = value)).on("gamma", add);
function Animal(name) { if (!(this instanceof Animal)) return new Animal(name); this.name = name; }
function Dog(name) { Animal.call(this, name); }
Object.setPrototypeOf(Dog.prototype, Animal.prototype);
function extend(target) { for (var j = 1; j < arguments.length; j++) for (var key in arguments[j]) target[key] = arguments[j][key]; return target; }
function defaulted(value, step) { step = step || 1; return Array.prototype.slice.call(arguments, 2).length + value + step; }
class Wide extends Square { constructor(...items) { super(...items); } }

time("language-class-fields", 2200000, 30404, (i) => new Square(i).area);
time("language-closure", 43000000, 69739, (i) => ((step) => () => i + step)(i & 3)());
time("language-bind", 4100000, 98318, (i) => (latest = add.bind(null, i))(1));
time("language-apply", 3600000, 51898, (i) => add.apply(null, few[i & 7]));
time("language-arguments", 7100000, 96514, (i) => total(i, 1, 2));
time("language-instanceof", 17000000, 4044, (i) => records[i & 7].tags instanceof Array);
time("language-generator", 390000, 55136, (i) => { let sum = 0; for (const item of count(i & 15)) sum += item; return sum; });
time("language-generator-next", 1200000, 91856, (i) => count(i & 15).next());
time("language-iterator-helpers", 110000, 36468, (i) => count(i & 15).map((item) => item * 2).toArray());
time("language-throw", 100000, 88845, (i) => { try { fail(i); } catch (thrown) { return thrown; } });
time("language-throw-error", 16000, 91815, (i) => { try { fail(new Error(words[i & 7])); } catch (error) { return error.message; } });
timeAsync("language-await", 540000, 35774, (i) => (async () => (await i) + 1)());
timeAsync("language-promise-then", 510000, 96827, (i) => Promise.resolve(i).then((value) => value + 1).then((value) => value * 2));
timeAsync("language-promise-new", 1000000, 40647, (i) => new Promise((resolve) => resolve(i)));
timeAsync("language-promise-all", 140000, 45435, (i) => Promise.all(few[i & 7]));
timeAsync("language-async-generator", 80000, 79362, (i) => (async () => { let sum = 0; for await (const item of countLater(i & 7)) sum += item; return sum; })());
time("language-function-properties", 4100000, 76652, (i) => { const made = function () {}; made.id = i; return (latest = made).id; });
time("language-class-definition", 26000, 31546, (i) => new (class { constructor() { this.id = i; } twice() { return this.id * 2; } })().twice());
time("language-arguments-slice", 1700000, 46705, (i) => tail(i, 1, 2));
time("language-symbol", 2000000, 91815, (i) => (latest = Symbol(words[i & 7])).description);
time("language-yield-star", 150000, 84910, (i) => [...twice(i & 3)]);
time("language-custom-iterator", 4200000, 75217, (i) => { let sum = i; for (const item of countdown) sum += item; return sum; });
time("language-error-stack", 5800, 21064, (i) => new Error(words[i & 7]).stack.slice(0, 10));
time("language-parameter-patterns", 10000000, 48971, (i) => area(options) + area({ height: i & 7 }) + area());
time("language-mapped-arguments", 140000, 78884, (i) => forward(i, 2));
time("language-mapped-overload", 2700000, 24852, (i) => overload(i, 2));
time("language-rest-forward", 73000000, 49054, (i) => logged(i, 1));
time("language-tagged-template", 1900000, 90484, (i) => tag`a${i & 7}b`);
time("language-private-methods", 14000000, 79627, (i) => { const counter = new Counter(); return counter.next() + Counter.is(counter); });
time("language-error-subclass", 29000, 25679, (i) => { try { fail(new Failure(i)); } catch (error) { return error instanceof Failure && error.code; } });
time("language-bind-method", 1300000, 12570, (i) => new Button(i).press());
time("language-bound-call", 7800000, 10635, (i) => buttons[i & 7].press());
time("language-optional-chain", 36000000, 10262, (i) => records[i & 15]?.tags?.[i & 3] ?? -1);
time("language-switch-string", 28000000, 7239, (i) => { switch (words[i & 7]) { case "alpha": return 1; case "gamma": return 2; case "zeta": return 3; default: return 0; } });
time("language-to-primitive", 1500000, 19580, (i) => price * i + `${price}`.length);
time("language-generator-long", 4600, 43112, (i) => { let sum = i; for (const item of count(1000)) sum += item; return sum; });
timeAsync("language-await-long", 22000, 97778, (i) => (async () => { let sum = i; for (let j = 0; j < 100; j++) sum += await j; return sum; })());
timeAsync("language-promise-all-long", 790, 84456, (i) => Promise.all(many[i & 1].map(async (item) => item)).then((items) => items[i & 511]));
timeAsync("language-promise-reject", 86000, 79599, (i) => Promise.reject(i).catch((reason) => reason).finally(() => {}));
time("language-emitter", 120000, 87405, (i) => (emitter.emit(words[i & 3], i, 1), latest));
time("language-old-inheritance", 92000, 91815, (i) => new Dog(words[i & 7]).name);
time("language-extend", 31000, 57203, (i) => extend({}, options, records[i & 7]));
time("language-mapped-slice", 230000, 8351, (i) => defaulted(i, 0, 1, 2));
time("language-super-spread", 49000, 22097, (i) => new Wide(i).area);
time("language-typeof", 140000, 25861, (i) => { const value = [i, words[i & 7], add, null][i & 3]; return typeof value + (value == null); });
time("language-finally", 970000, 69171, (i) => { try { if (i & 1) return i; } finally { latest = i; } return 0; });
time("language-reflect-apply", 63000, 45853, (i) => Reflect.apply(add, null, [i, 1]) + Reflect.construct(Shape, [i]).side);
time("language-function-name", 31000, 36222, (i) => add.name.length + add.length + records[i & 7].constructor.name);
timeAsync("language-promise-race", 22000, 15122, (i) => Promise.race([Promise.resolve(i), new Promise(() => {})]));
timeAsync("language-promise-settled", 17000, 76508, (i) => Promise.allSettled([i, Promise.resolve(1)]));
