// A documentation site: render pages with tables, lists, links and typographic quotes.
import MarkdownIt from "markdown-it";
import { createChecksum, createRandom } from "../libraries/support.js";

const PAGES = 500;
const { int, pick, list, word, words } = createRandom(401);
const checksum = createChecksum();
const span = () => pick([() => words(7), () => `*${words(2)}*`, () => `[${word()}](/${word()} "${word()}")`, () => `\`${word()}\``, () => `"${word()}" -- www.${word()}.com`])();
const line = () => list(int(2, 6), span).join(" ");
const block = () => pick([
  () => `## ${words(3)}`,
  () => list(3, line).join("\n"),
  () => list(4, (i) => `${"  ".repeat(i & 1)}- ${line()}`).join("\n"),
  () => `| a | b |\n| - | -: |\n${list(4, () => `| ${span()} | ${int(0, 999)} |`).join("\n")}`,
  () => `> ${line()}\n\n~~~js\n${word()}(<${word()}>)\n~~~`,
])();

const markdown = new MarkdownIt({ linkify: true, typographer: true });
for (let i = 0; i < PAGES; i++) checksum.add(markdown.render(list(25, block).join("\n\n")));
checksum.print();
