// Each shortcut is used first, so that the change has something to switch off.
const show = (value) => console.log(JSON.stringify(value));
const spread = (items) => [0.5, ...items, ...[1, 2], "end"];
show([spread([1, , 3]), spread([1.5]), spread(["a"]), [...[1, 2], ...[2.5], ...[3]], Math.max(...[1, 9, 4])]);
const [, ...rest] = [1, 2.5, "x"];
show(rest);

show([1, 2, 3].slice(1));
class Marked extends Array {}
Object.defineProperty(Array, Symbol.species, { get: () => Marked });
show([[1, 2].slice(1) instanceof Marked, /a/.exec("a").map(String) instanceof Marked]);

const iterators = Object.getPrototypeOf([].values());
for (const item of [1, 2]) break;
iterators.return = () => (console.log("closed"), {});
for (const item of [1, 2]) break;
delete iterators.return;
const next = iterators.next;
iterators.next = function () {
  const result = next.call(this);
  return { value: result.value * 2, done: result.done };
};
const doubled = [...[1, 2]];
iterators.next = next;
show(doubled);
