// Octane expects a JavaScript shell. zlib refers to `read` but never calls it.
var print = (...values) => console.log(values.join(" "));
var read = (name) => {
  throw new Error(`cannot read ${name}`);
};
