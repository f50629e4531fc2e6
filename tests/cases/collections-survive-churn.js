// A cache that evicts its oldest key rebuilds its table many times under an iterator that is left waiting.
const cache = new Map([["pinned", 0], ["second", 0]]);
const waiting = cache.keys();
console.log(waiting.next().value);
for (let i = 0; i < 5000; i++) {
  const key = "key " + ((i * i) % 301);
  cache.delete(key);
  cache.set(key, { i });
  if (cache.size > 50) cache.delete(cache.keys().next().value);
}
console.log(String(cache.size), waiting.next().value, [...waiting].slice(-3).join());

const set = new Set([1, 2, 3]);
const seen = [];
for (const n of set) {
  seen.push(n);
  if (n === 2) set.clear(), set.add(-0).add(0.5 + 0.5).add(NaN).add(0 / 0).add(2n ** 70n).add(2n ** 70n);
}
console.log(seen.join(), String(1 / seen[2]));

// Copying a collection takes a shortcut only while nothing could tell.
const original = new Map([[1, "a"], [2, "b"]]);
const copy = new Map(original);
original.delete(1);
console.log([...copy].join(" "), [...new Set(original)].join(" "));
original[Symbol.iterator] = original.values.bind(new Map([[0, [7, 8]]]));
console.log([...new Map(original)].join(" "));
const iterators = Object.getPrototypeOf(set.values());
const next = iterators.next;
iterators.next = () => ({ done: true });
console.log(String(new Set(set).size));
iterators.next = next;

// Each link of the chain is reachable only through the entry before it.
const links = new WeakMap();
let head = {};
for (let i = 0; i < 5000; i++) {
  const previous = head;
  links.set((head = {}), { previous, padding: new Array(200).fill(i) });
}
let length = 0;
for (; links.has(head); length++) head = links.get(head).previous;
console.log(String(length));
