// What browsers and Node have in common, apart from the console.
const log = console.log;
function fails(action) {
  try { action(); return 'no error'; } catch (error) { return error instanceof DOMException ? `${error.name} ${error.code}` : error.name; }
}

log(btoa(''), btoa('a'), btoa('\xff\0b'), btoa(null), btoa('é\u0100'.slice(0, 1)), fails(() => btoa('\u0100')), fails(() => btoa()));
log(atob(' Y\nQ== '), atob('YQ'), atob('YR'), escape(atob('/wBi')), ['YQ=', 'Y', 'Y=Q=', 'YQ===', '-_', '\u0100'].map(text => fails(() => atob(text))).join());

const encoder = new TextEncoder();
log(encoder.encoding, encoder.encode(), encoder.encode('aé€😀\ud800').join(), encoder.encode('é').join(), fails(() => TextEncoder()));
for (const room of [0, 2, 3, 6, 7, 9]) {
  const target = new Uint8Array(room).fill(1);
  log(encoder.encodeInto('aé😀', target), target.join());
}
const long = 'x' + '😀é'.repeat(1500), bytes = encoder.encode(long);
log(bytes.length, new TextDecoder().decode(bytes) === long, new TextDecoder().decode(new DataView(bytes.buffer, 1, 4)));
const decode = (list, ...settings) => escape(new TextDecoder(...settings).decode(new Uint8Array(list).buffer));
log(decode([0xef, 0xbb, 0xbf, 65]), decode([0xef, 0xbb, 0xbf, 65], 'utf8', { ignoreBOM: true }), decode([65, 0xc3]), decode([0xff, 0xfe, 65, 0], 'utf-16le'), decode([0x80, 0xe9], 'latin1'));
log(fails(() => decode([0xc3], 'utf-8', { fatal: true })), fails(() => decode([], 'none')), fails(() => new TextDecoder().decode('text')), new TextDecoder(' L1 ').encoding);
const stream = new TextDecoder();
log([...encoder.encode('€😀')].map(byte => stream.decode(Uint8Array.of(byte), { stream: true })), stream.decode(Uint8Array.of(0xe2), { stream: true }), escape(stream.decode()));
log(new (class extends TextDecoder { own = 1; })().own, String(stream));

const shared = { n: 1 }, buffer = new ArrayBuffer(8);
const original = {
  shared, again: [shared, , -0, 1n], map: new Map([[shared, new Set([shared])]]), date: new Date(5), pattern: /a/gi, boxed: Object('s'),
  words: new Uint16Array(buffer, 2, 2), view: new DataView(buffer, 1), instance: new (class { x = 1; get y() {} })(), get read() { return 2; }, [Symbol()]: 1,
};
original.self = original;
original.words[1] = 7;
const copy = structuredClone(original);
log(copy);
log(copy.shared !== shared, copy.again[0] === copy.shared, copy.map.get(copy.shared).has(copy.shared), copy.words.buffer === copy.view.buffer, copy.words.buffer !== buffer);
const error = structuredClone(Object.assign(new RangeError('far', { cause: shared }), { extra: 1 }));
log(error instanceof RangeError, error.message, error.cause, error.extra, error.stack.startsWith('RangeError: far'), structuredClone(new DOMException('m', 'AbortError')).code);
log([Symbol(), () => {}, new WeakMap(), Promise.resolve(), new Proxy({}, {}), Object(Symbol())].map(value => fails(() => structuredClone([value]))).join());
const moved = structuredClone(original.words, { transfer: [buffer] });
log(moved, buffer.detached, fails(() => structuredClone(buffer)), fails(() => structuredClone(1, { transfer: [moved.buffer, moved.buffer] })), moved.length);
const growing = new Uint8Array(new ArrayBuffer(1, { maxByteLength: 4 })), grown = structuredClone(growing);
grown.buffer.resize(3);
log(growing.length, grown.length, structuredClone(Object.assign([1], { name: 'x', length: 3 })), structuredClone(JSON.parse('{"__proto__":1}')));

log(performance.now() <= performance.now(), Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 60000, fails(() => setTimeout('code')));
let ticks = 0;
setTimeout((...values) => {
  log('first', values);
  clearTimeout(cancelled);
  let chain = Promise.resolve();
  for (let i = 0; i < 300; i++) chain = chain.then();
  chain.then(() => log('all jobs come before the next timer'));
}, 0, 1, 2);
const cancelled = setTimeout(log, 0, 'cancelled');
setTimeout(() => {
  const interval = setInterval(() => { log('tick', ++ticks); if (ticks === 3) clearInterval(interval); }, 1);
});
queueMicrotask((...values) => log('microtask', values));
Promise.resolve().then(() => log('promise'));
