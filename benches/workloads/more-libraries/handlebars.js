// A mailer: compile templates with helpers and partials, and fill them.
import Handlebars from "handlebars";
import { createChecksum, createRandom } from "../libraries/support.js";

const TEMPLATES = 80, MAILS = 60;
const { int, chance, pick, list, word, words } = createRandom(203);
const checksum = createChecksum();

Handlebars.registerHelper("upper", (text) => text.toUpperCase());
Handlebars.registerHelper("money", (cents, { hash }) => `${hash.sign}${(cents / 100).toFixed(2)}`);
Handlebars.registerPartial("line", '<li>{{@index}}. {{title}} {{money cents sign="$"}}</li>\n');
const block = () =>
  pick([
    `<h1>${words(3)} {{upper user.name}}</h1>`,
    `{{#if user.member}}${words(5)}{{else}}{{{footer}}}{{/if}}`,
    "<ul>\n{{#each items}}\n  {{> line}}\n{{/each}}\n</ul>",
    `{{#with user}}{{name}} ${word()} {{../footer}}{{/with}}`,
    "{{#each settings as |value key|}}{{key}}={{value}}{{#unless @last}}, {{/unless}}{{/each}}",
  ]);

for (let i = 0; i < TEMPLATES; i++) {
  const template = Handlebars.compile(list(10, block).join("\n"));
  for (let j = 0; j < MAILS; j++) {
    const items = list(int(0, 6), () => ({ title: `${word()} & <${word()}>`, cents: int(1, 99999) }));
    const settings = { [word()]: int(0, 9), [word()]: word() };
    checksum.add(template({ user: { name: word(), member: chance(0.5) }, footer: `<i>${word()}</i>`, items, settings }));
  }
}
checksum.print();
