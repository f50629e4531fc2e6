// A documentation site: colour code samples, and guess the language of some.
import hljs from "highlight.js/lib/common";
import { createChecksum, createRandom } from "../libraries/support.js";

const SAMPLES = 200;
const { int, pick, list, word, words } = createRandom(213);
const checksum = createChecksum();

const LINES = {
  javascript: () => `export async function ${word()}(a, b = ${int(0, 99)}) { return \`${word()} \${a.${word()}(/x+/g)}\`; } // ${words(3)}`,
  python: () => `@${word()}\ndef ${word()}(self, n: int = ${int(0, 99)}):\n    return [f"{x} ${word()}" for x in range(n)]  # ${words(3)}`,
  rust: () => `pub fn ${word()}<'a>(x: &'a str) -> Option<u32> { println!("${words(2)}"); Some(0x${int(10, 99)}) }`,
  sql: () => `SELECT ${word()}, COUNT(*) FROM ${word()} WHERE ${word()} LIKE '${word()}%' GROUP BY 1 LIMIT ${int(1, 99)};`,
  css: () => `.${word()} > a:hover { margin: ${int(0, 40)}px auto; color: #${int(100, 999)} !important; }`,
  xml: () => `<p class="${word()}">${words(4)} &amp; <b id='${word()}'>${word()}</b><!-- ${word()} --></p>`,
};

for (let i = 0; i < SAMPLES; i++) {
  const language = pick(Object.keys(LINES)), code = list(25, LINES[language]).join("\n");
  const result = i % 40 === 0 ? hljs.highlightAuto(code) : hljs.highlight(code, { language });
  checksum.add([result.language, result.relevance, result.value]);
}
checksum.print();
