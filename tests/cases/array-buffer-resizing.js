// Views follow a buffer that moves, and bytes that were cut off come back as zeros.
const show = (label, value) => console.log(label + ": " + value);
const attempt = body => { try { return body(); } catch (error) { return error.name; } };

const buffer = new ArrayBuffer(8, { maxByteLength: 1 << 20 });
const tracking = new Uint8Array(buffer).fill(7), fixed = new Uint16Array(buffer, 4, 2), view = new DataView(buffer, 2);
buffer.resize(5);
show("shrunk", [tracking.length, fixed.length, fixed[0], attempt(() => fixed.fill(0)), attempt(() => view.getUint32(0))]);
buffer.resize(8);
show("regrown", tracking);
buffer.resize(100000);
view.setUint32(99994, 0x01020304);
show("moved", [tracking.subarray(-4), fixed[0], view.getUint32(99994, true)]);
buffer.resize(3);
const taken = buffer.transferToFixedLength(6);
show("transferred", [new Uint8Array(taken), buffer.detached, tracking.length, attempt(() => view.byteLength)]);

const direct = new Int32Array([1, 2]);
const shorter = direct.buffer.transfer(4);
show("detached", [direct[0], direct.length, new Int32Array(shorter.transfer(8))]);
show("too large", [attempt(() => new ArrayBuffer(2 ** 53 - 1)), attempt(() => new Float64Array(2 ** 52))]);

const shared = new SharedArrayBuffer(4, { maxByteLength: 16 }), cells = new Int32Array(shared);
shared.grow(12);
show("shared", [cells.length, Atomics.sub(cells, 2, 5), Atomics.compareExchange(cells, 2, -5, 9), cells[2], attempt(() => shared.grow(8))]);
show("wait", [Atomics.wait(cells, 2, 0), Atomics.wait(cells, 2, 9, 0)]);
for (const name of ["first", "second"]) Atomics.waitAsync(cells, 0, 0).value.then(outcome => show(name, outcome));
show("notified", [Atomics.notify(cells, 1), Atomics.notify(cells, 0, 1), Atomics.notify(cells, 0)]);
