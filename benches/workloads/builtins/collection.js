const byWord = new Map(words.map((word, i) => [word, i]));
const byNumber = new Map(many[0].map((item, i) => [item, i]));
const weak = new WeakMap();

time("collection-map-get-string", 11000000, 10635, (i) => byWord.get(words[i & 7]));
time("collection-map-get-int", 7600000, 86235, (i) => byNumber.get(i & 1023));
time("collection-map-set-delete", 1900000, 43316, (i) => byNumber.delete(i & 1023) || byNumber.set(i & 1023, i).size);
time("collection-map-create", 1400000, 79670, (i) => new Map().set(i, 1).set(words[i & 7], 2));
time("collection-map-fill", 2000, 51947, (i) => { const map = new Map(); for (const item of many[i & 1]) map.set(item, i); return map.size; });
time("collection-map-for-of", 9700, 53729, (i) => { let sum = i; for (const [key, value] of byNumber) sum += key + value; return sum; });
time("collection-map-for-each", 7200, 63199, (i) => { let sum = i; byNumber.forEach((value) => (sum += value)); return sum; });
time("collection-set-unique", 420000, 45435, (i) => [...new Set(few[i & 7])]);
time("collection-weak-map", 260000, 75075, (i) => { const key = {}; return weak.set(key, i).get(key); });
time("collection-set-create", 450000, 4044, (i) => new Set(words).has(words[i & 7]));
time("collection-map-keys", 1400000, 45344, (i) => Array.from(byWord.keys()));
