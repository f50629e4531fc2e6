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
