// A crawler's work: parse untidy pages, and write them out again.
import { parse, serialize } from "parse5";
import { createChecksum, createRandom } from "../libraries/support.js";

const PAGES = 250;
const { int, chance, pick, list, word, words } = createRandom(303);
const checksum = createChecksum();
const inline = () => pick([() => words(6), () => `<a href="/${word()}?a=1&amp;b=2">${words(2)}</a>`, () => `<b>${word()} <i>&eacute;</b></i>`])();
const table = () => `<table>${list(4, () => `<tr>${list(3, () => `<td>${inline()}`).join("")}`).join("")}</table>`;
const block = (depth) => depth && chance(0.6)
  ? `<div class="${words(2)}" data-n=${int(0, 99)}>${list(int(1, 4), () => block(depth - 1)).join("\n")}</div>`
  : pick([table, () => `<p>${list(4, inline).join(" ")}`, () => `<ul>${list(3, () => `<li>${inline()}`).join("")}</ul><!-- ${word()} -->`])();

for (let i = 0; i < PAGES; i++) {
  checksum.add(serialize(parse(`<!doctype html><title>${words(3)}</title>${list(15, () => block(3)).join("")}`)));
}
checksum.print();
