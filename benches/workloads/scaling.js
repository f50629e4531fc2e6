// Operations whose cost must grow no faster than the job. The runner finds the cases by their first lines, and puts
// `CASE` and `FACTOR` before this text. A case returns whether its result was right.
function scale(name, size, run) {
  if (name === CASE && run(size * FACTOR) !== true) throw new Error(`${name} got a wrong result`);
}
function repeat(count, step) {
  for (let i = 0; i < count; i++) step(i);
}
function tabulate(count, make) {
  const array = [];
  repeat(count, (i) => array.push(make(i)));
  return array;
}
function fill(target, count, key) {
  repeat(count, (i) => (target[key(i)] = i));
  return target;
}
const LONGEST = 2 ** 32 - 1;
const spaced = (n) => fill([], n, (i) => i * 4000);
const keyed = (n) => fill({}, n, (i) => `k${i}`);
const ascending = (array) => array.every((value, i) => i === 0 || array[i - 1] <= value);
const triangle = (n) => (n * (n - 1)) / 2;

scale("queue-shift", 300000, (n) => {
  const queue = tabulate(n, (i) => ({ i }));
  repeat(2 * n, () => queue.push(queue.shift()));
  repeat(n - 1, () => queue.shift());
  return queue[0].i === n - 1;
});
scale("queue-unshift", 20000, (n) => {
  const queue = [];
  repeat(n, (i) => queue.unshift({ i }));
  repeat(n, () => queue.unshift(queue.pop()));
  return queue[0].i === n - 1;
});
scale("string-append", 500000, (n) => {
  let text = "";
  repeat(n, (i) => (text += i % 10));
  return text.indexOf("90") === 9 && text.length === n;
});
scale("string-append-and-read", 30000, (n) => {
  let text = "", sum = 0;
  repeat(n, () => (sum += (text += "ab").charCodeAt(text.length - 1)));
  return sum === 98 * n;
});
scale("string-prepend", 500000, (n) => {
  let text = "";
  repeat(n, () => (text = "ab" + text));
  return text.lastIndexOf("a") === 2 * n - 2;
});
scale("string-consume", 200000, (n) => {
  let text = "word ".repeat(n), count = 0;
  for (; text; count++) text = text.slice(/^\w+ /.exec(text)[0].length);
  return count === n;
});
scale("map-churn", 100000, (n) => {
  const map = new Map(tabulate(n, (i) => [i, i]));
  repeat(3 * n, (i) => map.delete(i) && map.set(n + i, i));
  return map.size === n && map.has(3 * n);
});
scale("map-evict-oldest", 10000, (n) => {
  const map = new Map(tabulate(n, (i) => [i, i]));
  repeat(2 * n, (i) => map.delete(map.keys().next().value) && map.set(n + i, i));
  return map.keys().next().value === 2 * n;
});
scale("set-worklist", 100000, (n) => {
  const set = new Set(tabulate(n, (i) => ({ turns: 3 })));
  for (const item of set) if (set.delete(item) && --item.turns) set.add(item);
  return set.size === 0;
});
scale("weak-map-chain", 30000, (n) => {
  const links = new WeakMap();
  let head = {}, count = 0;
  repeat(n, () => {
    const next = head;
    links.set((head = {}), next);
  });
  for (; (head = links.get(head)); count++) tabulate(8, Object);
  return count === n;
});
scale("sort-sorted", 200000, (n) => ascending(tabulate(n, (i) => i).sort((a, b) => a - b)));
scale("sort-reversed", 200000, (n) => ascending(tabulate(n, (i) => -i).sort((a, b) => a - b)));
scale("sort-equal-keys", 100000, (n) => ascending(tabulate(n, (i) => i % 3).sort((a, b) => a - b)));
scale("sort-strings", 50000, (n) => ascending(tabulate(n, (i) => `item ${Math.imul(i, 2654435761)}`).sort()));
scale("sparse-callbacks", 1000, (n) => {
  const array = spaced(n);
  let sum = 0;
  array.forEach((value) => (sum += value));
  return sum === array.map((value) => value).reduceRight((a, b) => a + b) && array.filter(() => true).length === n;
});
scale("sparse-search", 1000, (n) => {
  const array = spaced(n);
  return array.indexOf(n - 1) === array.length - 1 && array.lastIndexOf(0) === 0 && !array.includes(n);
});
scale("sparse-join", 1000, (n) => spaced(n).join("") === tabulate(n, (i) => i).join(""));
scale("sparse-copy", 1000, (n) => spaced(n).slice(1).concat(spaced(n)).flat().length === 2 * n - 1);
scale("sparse-edit", 1000, (n) => {
  const array = spaced(n);
  array.unshift(-1);
  array.splice(1, 1);
  return array.reverse().sort((a, b) => a - b)[n - 1] === n - 1 && array.shift() === -1;
});
scale("sparse-truncate", 3000, (n) => {
  const array = spaced(n);
  repeat(n - 1, () => (array.length -= 4000));
  return Object.keys(array).length === 1;
});
scale("sparse-longest", 1000, (n) => {
  const array = Object.assign([], { 0: "a", 70000: "b", [LONGEST - 1]: "c" });
  return tabulate(n, () => array.includes("c") && array.indexOf("c") === LONGEST - 1).every(Boolean);
});
scale("array-fill-backwards", 200000, (n) => fill([], n, (i) => n - 1 - i).reduce((a, b) => a + b) === triangle(n));
scale("array-frozen", 100000, (n) => {
  const array = Object.freeze(tabulate(n, (i) => i));
  let sum = 0;
  for (const value of array) sum += array[value];
  return sum === triangle(n) && array.slice().length === n && array.indexOf(n) === -1 && Object.isFrozen(array);
});
scale("object-add", 100000, (n) => keyed(n)[`k${n - 1}`] === n - 1);
scale("object-churn", 100000, (n) => {
  const object = keyed(n);
  repeat(2 * n, (i) => delete object[`k${i}`] && (object[`k${n + i}`] = i));
  return Object.keys(object).length === n;
});
scale("object-integer-churn", 100000, (n) => {
  const object = fill({}, n, (i) => i);
  repeat(5 * n, (i) => delete object[i] && (object[n + i] = i));
  return Object.keys(object).length === n;
});
scale("object-enumerate", 100000, (n) => {
  const object = keyed(n);
  let sum = 0;
  for (const key in object) sum += object[key];
  return sum === triangle(n) && Object.keys(object).length === n && Object.entries(object).length === n;
});
scale("object-copy", 100000, (n) => JSON.parse(JSON.stringify(Object.assign({}, { ...keyed(n) })))[`k${n - 1}`] === n - 1);
scale("prototype-chain", 10000, (n) => {
  let object = { root: 1 }, sum = 0;
  repeat(n, () => (object = Object.create(object)));
  repeat(100, () => (sum += object.root));
  for (const key in object) sum += object[key];
  return sum === 101;
});
scale("prototype-chain-each-level", 10000, (n) => {
  let scope = { depth: 0 };
  repeat(n, () => (scope = { __proto__: { __proto__: scope, depth: scope.depth + 1 } }));
  return scope.depth === n;
});
scale("many-shapes", 30000, (n) => {
  const objects = tabulate(n, (i) => ({ [`k${i}`]: 0, i }));
  return objects.reduce((sum, object) => sum + object.i, 0) === triangle(n);
});
scale("many-prototypes", 20000, (n) => {
  const objects = tabulate(n, (i) => Object.create({ get: () => i }));
  return objects.reduce((sum, object) => sum + object.get(), 0) === triangle(n);
});
