// Base64 takes whole groups in bulk, and the rest one symbol at a time.
const attempt = body => { try { return body(); } catch (error) { return error.name; } };
const bytes = Uint8Array.from({ length: 41 }, (_, index) => index * 251);
console.log(bytes.toBase64() + " " + bytes.toBase64({ alphabet: "base64url", omitPadding: true }));
console.log(Uint8Array.fromBase64(bytes.toBase64().replace(/.{7}/g, "$&\n")).toHex());
for (const text of ["", "QUJD", "QUJDRA", "QUJDRA=", "QUJDRB= =", "QUJDR", "QU JD=", "QUJDREU==", "QUJD\u0141AAA"]) {
  const results = ["loose", "strict", "stop-before-partial"].map(lastChunkHandling =>
    attempt(() => Uint8Array.fromBase64(text, { lastChunkHandling }).toHex()));
  console.log(escape(text) + ": " + results);
}
for (let room = 0; room < 7; room++) {
  const target = new Uint8Array(room), { read, written } = target.setFromBase64("QUJDREU=");
  console.log([room, read, written, target.toHex()].join());
}
const partial = new Uint8Array(3);
console.log(attempt(() => partial.setFromHex("aBcdxx")) + " " + partial.toHex());
