// The shortcuts of `await`, `then` and the combinators must take as many turns as the long way does.
const seen = [];
const note = (name) => (value) => void seen.push(`${name}:${JSON.stringify(value)}`);
let clock = Promise.resolve();
for (let turn = 1; turn <= 7; turn++) clock = clock.then(() => void seen.push(`\nturn ${turn}`));

(async () => await 1)().then(note("await primitive"));
(async () => await {})().then(note("await object"));
(async () => await Promise.resolve(2))().then(note("await promise"));
(async () => await { then: (resolve) => resolve(3) })().then(note("await thenable"));
(async () => await { get then() { throw 4; } })().catch(note("await bad getter"));
(async () => Promise.resolve(5))().then(note("return promise"));
class Sub extends Promise {}
(async () => await Sub.resolve(6))().then(note("await subclass"));
Promise.resolve(7).finally(() => 0).then(note("finally"));
Promise.all([8, Promise.resolve(9), Sub.resolve(10)]).then(note("all"));
Sub.all([11]).then(note("subclass all"));
Promise.allSettled([12, Promise.reject(13)]).then(note("allSettled"));
Promise.any([Promise.reject(14)]).catch((error) => note("any")(error.errors));
Promise.race([new Promise(() => {}), 15, Promise.reject(16)]).then(note("race"));

const twice = Promise.resolve(0);
twice.then = (resolve) => (resolve(17), resolve(18));
Promise.all([twice, 19]).then(note("own then"));

const shared = Promise.withResolvers();
for (const name of "abcd") shared.promise.then(note(name));
shared.resolve(20);
shared.reject(21);

const cycle = Promise.resolve().then(() => cycle);
cycle.catch((error) => note("cycle")(error.name));
clock.then(() => console.log(seen.join(" ")));
