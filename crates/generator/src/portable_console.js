(() => {
  const print = console.log, { keys, getOwnPropertyDescriptor, hasOwn, is } = Object, { isArray } = Array;
  function show(value, depth) {
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value === "function") return "function";
    if (typeof value !== "object" || value === null) return is(value, -0) ? "-0" : String(value);
    if (value === globalThis) return "global";
    if (value instanceof Error) return value.name;
    let text = isArray(value) ? `array${value.length}` : "object";
    if (depth === 0) return text;
    const names = keys(value);
    for (let i = 0; i < names.length; i++) {
      const property = getOwnPropertyDescriptor(value, names[i]);
      text += ` ${JSON.stringify(names[i])}:${hasOwn(property, "value") ? show(property.value, depth - 1) : "accessor"}`;
    }
    return `(${text})`;
  }
  Error.prototype.toString = function () { return this.name; };
  console.log = (...values) => {
    let line = "";
    for (let i = 0; i < values.length; i++) line += `${show(values[i], 3)} `;
    print(line);
  };
})();
