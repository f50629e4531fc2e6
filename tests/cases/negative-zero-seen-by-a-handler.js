// A product that goes only to a bitwise operator still has its sign if that operator throws.
function masked(a, b, mask) {
  const product = a * b;
  try { return product | mask; } catch { return 1 / product; }
}
for (let i = 0; i < 200; i++) masked(i + 1, 2, 1);
console.log(`${masked(0, -1, 1n)}`);
