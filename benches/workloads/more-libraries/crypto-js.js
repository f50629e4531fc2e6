// A vault: derive keys, then encrypt, sign and decrypt notes.
import CryptoJS from "crypto-js";
import { createChecksum, createRandom } from "../libraries/support.js";

const NOTES = 600;
const { words } = createRandom(405);
const checksum = createChecksum();
for (let i = 0; i < NOTES; i++) {
  const key = CryptoJS.PBKDF2(words(3), `salt${i}`, { keySize: 8, iterations: 40 }), iv = CryptoJS.MD5(`${i}`);
  const sealed = CryptoJS.AES.encrypt(words(300), key, { iv }).toString();
  checksum.add([CryptoJS.HmacSHA512(sealed, key).toString(), CryptoJS.AES.decrypt(sealed, key, { iv }).toString(CryptoJS.enc.Utf8)]);
}
checksum.print();
