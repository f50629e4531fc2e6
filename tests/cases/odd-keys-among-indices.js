// A site that mostly reads elements also meets negative numbers and other values, which name properties.
const list = [10, 20, 30], keys = [0, 1, -1, 2, 3, undefined];
function read(object, key) { return object[key]; }
const all = (object) => keys.map((key) => String(read(object, key))).join();
for (let i = 0; i < 3000; i++) all(list);
console.log(all(list));
list[-1] = "own";
Array.prototype.undefined = "inherited";
console.log(all(list), all("abc"), all(Uint8Array.of(1, 2)), all({ 0: "zero" }));

// A hash map passes a name that it lacks on to its prototype.
const names = [..."abcdefghijkl"], parent = { get l() { return this === map; } }, map = Object.create(parent);
for (let i = 0; i < 200; i++) map["key" + i] = i;
const lookUp = () => names.map((name) => map[name] ?? "-").join("");
for (let i = 0; i < 1000; i++) lookUp();
console.log(lookUp());
Object.setPrototypeOf(map, new Proxy({}, { get: (_, key, receiver) => (receiver === map ? key : "?") }));
console.log(lookUp());
