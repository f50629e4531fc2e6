// surmise explain examples/fractional-field.js
//
// `price` holds only integers, so `total` is compiled to add them without a check. One discount ends that.
function total(items) {
  let sum = 0;
  for (let i = 0; i < items.length; i++) sum += items[i].price;
  return sum;
}

function discount(item) {
  item.price *= 0.85;
}

const items = [];
for (let i = 0; i < 100; i++) items.push({ price: 10 + i });

let sum = 0;
for (let round = 0; round < 200000; round++) {
  if (round === 100000) discount(items[0]);
  sum += total(items);
}
console.log(sum);
