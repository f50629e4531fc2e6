const show = (value) => console.log(JSON.stringify(value));
const latin1 = Array.from({ length: 256 }, (_, code) => String.fromCharCode(code));
show(latin1.map((letter) => letter.toUpperCase()).slice(0x40).join("").replace(/[\x7f-\xa0\xad]/g, ""));
show(latin1.join("").toLowerCase().slice(0x40).replace(/[\x7f-\xa0\xad]/g, ""));
show(["ΟΔΟΣ Σ".toLowerCase(), "a\ud800ß".toUpperCase(), "iI".toLocaleUpperCase("tr"), "iI".toLocaleLowerCase(["tr"])]);
show(["NFC", "NFD", "NFKC", "NFKD"].map((form) => escape("é\u1e9b\u0323\udc00e\u0301½".normalize(form))));
show([[..."a😀\ud83d"], "a\udc00😀".toWellFormed(), "x".padStart(6, "😀"), "ab".repeat(3)]);

const words = ["b", "a10", "Z", "ä", "A", "a2", "a", "-c"];
const sorted = (...how) => [...words].sort((left, right) => left.localeCompare(right, ...how)).join(" ");
console.log(sorted("en"));
console.log(sorted("sv"));
console.log(sorted("en-u-kn"));
console.log(sorted("en", { numeric: true, caseFirst: "upper", ignorePunctuation: true }));
show(["base", "accent", "case", "variant"].map((sensitivity) => ["A", "á"].map((other) => "a".localeCompare(other, "en", { sensitivity }))));

show([encodeURIComponent("a b/é😀"), encodeURI("a b/é#"), decodeURI("%2f%41%F0%9F%98%80"), unescape("%u20AC%e9%u12%")]);
const refused = [
  () => "ab".repeat(2 ** 29),
  () => "a".padEnd(2 ** 40),
  () => "a".localeCompare("b", "not a tag"),
  () => "a".localeCompare("b", "en", { sensitivity: "loud" }),
  () => encodeURI("\ud800"),
  () => decodeURI("%C0%80"),
  () => decodeURI("%ED%A0%80"),
];
for (const attempt of refused) {
  try {
    attempt();
  } catch (error) {
    console.log(error.name);
  }
}
