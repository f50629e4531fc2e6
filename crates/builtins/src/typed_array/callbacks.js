// The typed array methods that call back for each element, under the same rules as ../scripted.js.
{
  const builtins = this;
  ({
    forEach(callback, receiver = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) $call(callback, receiver, this[index], index, this);
    },

    map(callback, receiver = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      const result = builtins.newSpecies(this, length);
      for (let index = 0; index < length; index++) result[index] = $call(callback, receiver, this[index], index, this);
      return result;
    },

    filter(callback, receiver = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      const kept = [];
      for (let index = 0, count = 0; index < length; index++) {
        const value = this[index];
        if ($call(callback, receiver, value, index, this)) $define(kept, count++, value);
      }
      return builtins.newSpeciesOf(this, kept);
    },

    reduce(callback, total = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      let index = 0;
      if (total === undefined && arguments.length < 2) {
        if (length === 0) throw $NewTypeError("Reduce of empty array with no initial value");
        total = this[index++];
      }
      for (; index < length; index++) total = callback(total, this[index], index, this);
      return total;
    },

    reduceRight(callback, total = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      let index = length - 1;
      if (total === undefined && arguments.length < 2) {
        if (length === 0) throw $NewTypeError("Reduce of empty array with no initial value");
        total = this[index--];
      }
      for (; index >= 0; index--) total = callback(total, this[index], index, this);
      return total;
    },

    some(callback, receiver = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) {
        if ($call(callback, receiver, this[index], index, this)) return true;
      }
      return false;
    },

    every(callback, receiver = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) {
        if (!$call(callback, receiver, this[index], index, this)) return false;
      }
      return true;
    },

    find(callback, receiver = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) {
        const value = this[index];
        if ($call(callback, receiver, value, index, this)) return value;
      }
    },

    findIndex(callback, receiver = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) {
        if ($call(callback, receiver, this[index], index, this)) return index;
      }
      return -1;
    },

    findLast(callback, receiver = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = length - 1; index >= 0; index--) {
        const value = this[index];
        if ($call(callback, receiver, value, index, this)) return value;
      }
    },

    findLastIndex(callback, receiver = undefined) {
      const length = builtins.checkedLength(this);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = length - 1; index >= 0; index--) {
        if ($call(callback, receiver, this[index], index, this)) return index;
      }
      return -1;
    },
  });
}
