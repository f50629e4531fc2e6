function copy(a, b) {
  a = "changed";
  const before = [].slice.call(arguments);
  delete arguments[1];
  b = "parted";
  return `${before} ${[].slice.call(arguments)} ${Array.of.apply(null, arguments)} ${arguments[0]} ${arguments[1]}`;
}
for (const list of [[], [1], [1, 2, 3]]) console.log(copy(...list));
console.log(`${copy.caller} ${copy.arguments}`);
