// A build tool: parse TypeScript modules with JSX, and list their nodes.
import { parse } from "@babel/parser";
import { createChecksum, createRandom } from "../libraries/support.js";

const MODULES = 250;
const { int, pick, list, word, words } = createRandom(201);
const checksum = createChecksum();

const type = () => pick(["string", "number[]", `Map<string, T${word()}>`, `{ ${word()}?: boolean }`, `"${word()}" | null`]);
function expression(depth) {
  if (depth === 0) return pick([word(), `${int(0, 999)}`, `"${words(2)}"`, `this.${word()}`, `/${word()}+/giu`]);
  const inner = () => expression(depth - 1);
  return pick([
    () => `(${inner()} ${pick(["+", "*", "??", "===", "<<"])} ${inner()})`,
    () => `${word()}?.${word()}(${inner()}, ...${word()})`,
    () => `(async (${word()}: ${type()}) => await ${inner()})`,
    () => `({ ${word()}: ${inner()}, [${word()}]: [${inner()}] })`,
    () => `(<div ${word()}={${inner()}}>${words(3)}{${inner()}}</div>)`,
    () => `\`${word()} \${${inner()}}\``,
  ])();
}
const declaration = (index) =>
  pick([
    () => `export interface I${index} { ${list(4, () => `${word()}: ${type()}`).join("; ")} }`,
    () => `export class C${index}<T> extends ${word()} { #n = ${expression(1)}; run(a: T): ${type()} { return ${expression(3)}; } }`,
    () => `function f${index}({ a, b = 1 }) { for (const x of ${expression(2)}) if (x) throw ${expression(2)}; }`,
    () => `const v${index}: ${type()} = ${expression(4)};`,
  ])();

function outline(node, parts) {
  if (node.type) parts.push(node.type, node.end);
  for (const [key, child] of Object.entries(node)) if (child && typeof child === "object" && key !== "loc") outline(child, parts);
  return parts;
}
for (let i = 0; i < MODULES; i++) {
  const tree = parse(list(25, declaration).join("\n"), { sourceType: "module", plugins: ["typescript", "jsx"] });
  checksum.add(outline(tree.program, []).join());
}
checksum.print();
