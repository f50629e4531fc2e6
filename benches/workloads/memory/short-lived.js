// Allocates over 10 GB, of which only the last thousand records are ever alive.
const recent = new Array(1000).fill(null);
for (let i = 0; i < 135e6; i++) recent[i % recent.length] = { id: i, items: [i], next: null };
console.log(recent[0].id);
