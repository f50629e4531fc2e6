// surmise explain examples/osr.js
//
// `estimatePi` is called once, so optimizing it for its next call would be too late. On-stack replacement moves the
// running loop into machine code, with `term` inlined.
function term(n) {
  return (n & 1 ? -4 : 4) / (2 * n + 1);
}

function estimatePi(terms) {
  let sum = 0;
  for (let n = 0; n < terms; n++) sum += term(n);
  return sum;
}

console.log(estimatePi(10000000).toFixed(6));
