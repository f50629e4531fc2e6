// The bulk paths of typed arrays must agree with one element at a time.
const show = (label, value) => console.log(label + ": " + value);
const text = array => Array.from(array, x => (Object.is(x, -0) ? "-0" : String(x))).join();
const classes = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array,
  Float16Array, Float32Array, Float64Array];
const samples = [0, -0, 1, -1, 2.5, 3.5, 127, 128, 255, 256, -129, 65504, 65520, 2 ** 31, -(2 ** 33) - 5, NaN, -Infinity];

for (const Class of classes) show(Class.name, text(new Class(samples).sort()));

let wrong = 0;
for (const From of classes) {
  const source = new From(samples);
  for (const To of classes) {
    const slow = new To(source.length);
    for (let index = 0; index < source.length; index++) slow[index] = source[index];
    if (text(new To(source)) !== text(slow)) wrong++;
  }
}
show("conversions that differ", wrong);

const bytes = Uint8Array.from({ length: 600 }, (_, index) => index);
const words = new Uint16Array(bytes.buffer);
words.set(bytes.subarray(0, 300));
show("overlapping set", words.every((word, index) => word === index % 256));

const many = Int8Array.from({ length: 1000 }, (_, index) => index * 37);
show("counting sort", text(many.toSorted()) === text(many.toSorted((a, b) => a - b)));
show("BigInt sort", new BigInt64Array([5n, -(2n ** 63n), 2n ** 63n - 1n, -1n]).sort());
show("negative NaN", text(new Float32Array(new Uint32Array([0xffc00001, 0x3f800000, 0xff800000]).buffer).sort()));

const floats = new Float32Array(100).fill(1.5);
floats[3] = floats[70] = -0;
floats[40] = NaN;
show("search", [floats.indexOf(0), floats.indexOf(0, 4), floats.lastIndexOf(0), floats.lastIndexOf(0, -31),
  floats.indexOf(NaN), floats.includes(NaN), floats.includes(NaN, 41), floats.includes(1.5000001)]);
show("search out of range", [new Uint8Array([1]).indexOf(257), new BigUint64Array([-1n]).includes(-1n)]);
show("just above a tie", new Float16Array([1 + 2 ** -11, 1 + 2 ** -11 + 2 ** -52]));

const changing = [1, { valueOf() { changing[2] = 9; return 2; } }, 3];
show("iterated first", new Uint8Array(changing));
changing[2] = 3;
const target = new Uint8Array(3);
target.set(changing);
show("read one by one", target);
