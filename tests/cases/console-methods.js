// The console's other methods print what Node's do.
console.group('A', 1); console.log('x\ny', {a: 'x'.repeat(70), b: 1}); console.groupCollapsed(); console.info('deep'); console.groupEnd(); console.groupEnd(); console.groupEnd(); console.debug('out');
console.count(); console.count(); console.count('x'); console.countReset(); console.count(); console.count(1);
console.dir({ a: { b: { c: { d: 1 } } } }, { depth: null }); console.dir({ a: { b: 1 } }, { depth: 0 }); console.dir('s'); console.dir([1, 'a', null, undefined, 1n, Symbol(), () => {}, new Date(0), { k: true, 'a-b': 1, get g() {}, [Symbol('s')]: 1 }, , Object(1), {a:{b:{c:1}}}, new WeakSet, Promise.resolve(), new Promise(()=>{})], { colors: true }); console.dir([1,2,3], {maxArrayLength: 1}); console.dir([1], {showHidden: true}); console.dir({a:1}, {depth: -1});
console.dirxml([1]);
console.table([{ a: 1, b: 'x' }, { a: 2, c: { d: [1], e: 1, f: 2 } }, 3]);
console.table([[1, 2], [3, [1, 2, 3, 4, 5]]]); console.table({ r: { 漢: 1, b: {x: {y: 1}} }, s: 'text' }, ['漢', 'b', 'none']); console.table([{b: 1, 2: 1}, {1: 1}]);
console.table(new Map([['a', { b: 1 }]])); console.table(new Set([1, 'a'])); console.table([]); console.table('text'); console.table(new Uint8Array(2)); console.table(new Map([[1, 2]]).keys()); console.table(new Map([[1, 2]]).entries()); console.table([() => {}, null, 'a\nb'])
