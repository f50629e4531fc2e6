// Runs the one case named by `only`. Results go to a ring, so no engine can drop the work, and are checked.
const kept = Array(16).fill(null);

function report(name, rounds, checksum, start) {
  const milliseconds = Math.max(Date.now() - start, 1);
  const plain = (_, value) => (typeof value === "bigint" ? String(value) : value?.has ? [...value] : value);
  const text = JSON.stringify(kept, plain);
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) % 99991;
  if (sum !== checksum) throw new Error(`${name} has the checksum ${sum}`);
  console.log(`${name}: ${(rounds * 1000) / milliseconds}`);
}

function time(name, rounds, checksum, body) {
  if (name !== only) return;
  const start = Date.now();
  for (let i = 0; i < rounds; i++) kept[i & 15] = body(i);
  report(name, rounds, checksum, start);
}

async function timeAsync(name, rounds, checksum, body) {
  if (name !== only) return;
  const start = Date.now();
  for (let i = 0; i < rounds; i++) kept[i & 15] = await body(i);
  report(name, rounds, checksum, start);
}

const range = (length, item) => Array.from({ length }, (_, i) => item(i));
const words = "alpha Beta gamma delta epsilon zeta eta Theta".split(" ");
const lines = range(8, (i) => ` ${words[i]} <b>${i * 1237}</b> & ${words[7 - i]}@example.org, 2024-0${i + 1}-15 `);
const wide = lines.map((line) => "→" + line);
const pages = range(2, (page) => range(200, (i) => lines[(i * 3 + page) & 7]).join("\n"));
const few = range(8, (i) => range(6, (j) => (i * 7 + j * 13) % 17));
const many = range(2, (i) => range(1000, (j) => (i + j * 7919) % 1009));
const records = range(8, (i) => ({ id: i, name: words[i], price: i * 1.25, tags: few[i], open: i % 2 === 0 }));
