// A bundler plug-in: compile Vue templates to render functions.
import { compile } from "@vue/compiler-dom";
import { createChecksum, createRandom } from "../libraries/support.js";

const COMPONENTS = 500;
const { int, pick, list, word, words } = createRandom(212);
const checksum = createChecksum();

const attribute = (index) =>
  pick([`data-a${index}="${words(2)}"`, `:p${index}="${word()} + 1"`, `@e${index}.stop="${word()}($event)"`, `v-d${index}:${word()}="${word()}"`]);
function element(depth) {
  if (depth === 0) return pick([words(4), `{{ ${word()}.${word()} }}`, `<input v-model.trim="${word()}">`, `<slot name="${word()}"/>`]);
  const tag = pick(["div", "p", "span", "UserCard", "data-table"]);
  const body = `${list(int(0, 3), attribute).join(" ")}>${list(int(1, 4), () => element(depth - 1)).join("\n")}</${tag}>`;
  return pick([
    `<${tag} ${body}`,
    `<${tag} v-if="${word()} > 2" ${body}<b v-else>${word()}</b>`,
    `<${tag} v-for="(item, i) in ${word()}" :key="item.id" ${body}`,
  ]);
}

for (let i = 0; i < COMPONENTS; i++) checksum.add(compile(element(4), { hoistStatic: true }).code);
checksum.print();
