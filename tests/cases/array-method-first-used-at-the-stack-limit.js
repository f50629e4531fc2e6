// The getter recurses through native code, so that is the stack which runs out.
const deep = {
  get doubled() {
    try { return Reflect.get(deep, "doubled"); } catch { return [1, 2].map(x => x * 2); }
  },
};
console.log(deep.doubled.join());
