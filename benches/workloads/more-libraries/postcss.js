// A build step: parse style sheets, rewrite their declarations, and print them.
import postcss from "postcss";
import { createChecksum, createRandom } from "../libraries/support.js";

const SHEETS = 120;
const { int, chance, pick, list, word } = createRandom(302);
const checksum = createChecksum();
const value = () => pick([() => `${int(1, 90)}px ${int(0, 9)}em`, () => `rgba(${list(3, () => int(0, 255))}, 0.5)`, () => `url("${word()}.png")`])();
const declaration = () => `  ${pick(["margin", "color", "background", "transform", `--${word()}`])}: ${value()};`;
const rule = () => `.${word()} > a:hover, #${word()} {\n${list(int(2, 7), declaration).join("\n")}\n}`;
const block = () => (chance(0.15) ? `/* ${word()} */ @media (min-width: ${int(300, 900)}px) {\n${list(3, rule).join("\n")}\n}` : rule());

const processor = postcss([{
  postcssPlugin: "units",
  Declaration(node) {
    node.value = node.value.replace(/(\d+)px/g, (_, pixels) => `${pixels / 16}rem`);
    if (node.prop === "transform" && node.prev()?.prop !== "-x-transform") node.cloneBefore({ prop: "-x-transform" });
  },
  Comment: (node) => void node.remove(),
}]);
for (let i = 0; i < SHEETS; i++) checksum.add(processor.process(list(150, block).join("\n"), { from: undefined }).css);
checksum.print();
