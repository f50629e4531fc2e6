const methods = ["forEach", "map", "filter", "flatMap", "reduce", "reduceRight", "some", "every", "find", "findIndex",
  "findLast", "findLastIndex"].map(name => Array.prototype[name]).concat(Array.from, Array.fromAsync);
for (const method of methods) {
  let constructs = true;
  try { Reflect.construct(Object, [], method); } catch { constructs = false; }
  const isPlain = Object.getPrototypeOf(method) === Function.prototype;
  console.log(`${method} ${method.length} ${Reflect.ownKeys(method)} ${constructs} ${isPlain}`);
}

const { call } = Function.prototype, { TypeError: Original } = globalThis;
Function.prototype.call = globalThis.TypeError = globalThis.builtins = null;
const doubled = Array.from(new Set([1, 2]), x => x * 2).flatMap(x => [x, [x]]);
let thrown;
try { [].reduce(() => 0); } catch (error) { thrown = error; }
Function.prototype.call = call;
globalThis.TypeError = Original;
console.log(`${JSON.stringify(doubled)} ${thrown instanceof TypeError}`);

let reads = 0;
const iterable = { get [Symbol.iterator]() { reads++; return () => [5, 6].values(); } };
console.log(`${Array.from(iterable, (x, i) => x + i)} ${reads}`);
Array.fromAsync(iterable, async x => -x).then(result => console.log(`${result} ${reads}`));
