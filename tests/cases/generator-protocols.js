// Loops step generators without result objects, and async generators answer their callers in order.
const show = (...values) => console.log(JSON.stringify(values));

const results = [{ value: 1, done: false, extra: true }, { value: 2, done: true }];
const inner = () => ({ at: 0, [Symbol.iterator]() { return this; }, next() { return results[this.at++]; } });
function* outer() { yield yield* inner(); }
show([...outer()], outer().next() === results[0]);

const unstarted = outer();
show(unstarted.return(3), unstarted.next());
const reentrant = (function* () { try { reentrant.next(); } catch (error) { yield error.name; } })();
show(...reentrant);

async function* ticks() {
  try { yield 1; yield Promise.resolve(2); } finally { yield await "cleanup"; }
}
function* rejecting() {
  try { yield 4; yield Promise.reject(5); } finally { show("closed"); }
}

(async () => {
  const queue = ticks();
  const calls = [queue.next(), queue.next(), queue.return(3), queue.next(), queue.throw(4), queue.return(Promise.resolve(5))];
  show(await Promise.allSettled(calls));
  try { for await (const value of rejecting()) show(value); } catch (error) { show("caught", error); }

  const stack = new AsyncDisposableStack();
  stack.defer(async () => { throw "first"; });
  stack.adopt("second", (value) => { throw value; });
  await stack.move().disposeAsync().catch((error) => show(error.error, error.suppressed, stack.disposed));

  let chain = Promise.resolve(0);
  for (let link = 0; link < 20000; link++) chain = chain.then(async (count) => count + [await 1].length);
  show(await chain);
})();
