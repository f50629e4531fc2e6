// A build step: compress and mangle generated modules.
import { minify_sync as minify } from "terser";
import { createChecksum, createRandom } from "../libraries/support.js";

const FILES = 12;
const { int, pick, list, word } = createRandom(402);
const checksum = createChecksum();
const value = (depth) => depth === 0 ? pick(["left", "right", "total", `${int(0, 9)}`, `"${word()}"`, "true"]) : pick([
  () => `(${value(depth - 1)} ${pick(["+", "*", "&&", "===", "??"])} ${value(depth - 1)})`,
  () => `(${value(depth - 1)} ? ${value(depth - 1)} : options.${word()})`,
  () => `report({ ${word()}: ${value(depth - 1)} })`,
])();
const statement = (depth) => pick([
  () => `total = ${value(2)};`,
  () => `{ const unused = ${value(1)}, kept = ${value(2)}; if (kept) return kept; }`,
  () => `if (${value(1)}) { ${depth ? statement(depth - 1) : ""} } else { report(${value(1)}); }`,
  () => `for (const item of options.items) { total += item; ${depth ? statement(depth - 1) : ""} }`,
])();
const declare = (i) => `export function ${word()}${i}(left, right, options) { let total = 0; ${list(8, () => statement(2)).join("\n")} return total; }`;

for (let i = 0; i < FILES; i++) checksum.add(minify(list(30, declare).join("\n"), { module: true }).code);
checksum.print();
