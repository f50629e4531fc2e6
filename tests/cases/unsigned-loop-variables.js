// A variable that goes round a loop as an unsigned 32-bit number, and now and then as something else.
function mix(count, oddAt, odd) {
  let hash = 0xffffffff, last = 0;
  for (let i = 0; i < count; i++) {
    last = hash;
    hash = (Math.imul(hash ^ i, 0x01000193) ^ (hash >>> 15)) >>> 0;
    if (i === oddAt) hash = odd;
  }
  return `${hash} ${hash | 0} ${last}`;
}
for (let i = 0; i < 500; i++) mix(40, 30, 2 ** 31 + 0.5);
for (const odd of [2 ** 32 + 5, -1.5, NaN, -0, 2 ** 70, "7"]) console.log(mix(40, 38, odd), mix(40, 39, odd));
console.log(mix(0), mix(50000));
