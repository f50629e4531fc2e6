// The built-ins that call back for each element. As bytecode they are inlined together with their callbacks.
//
// This top level never runs: scripted.rs closes each method over an environment that holds `builtins`, which must
// stay the only captured variable. The checks that open the methods are written out so that hot code has no calls.
{
  const builtins = this;
  ({
    forEach(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) {
        if (index in object) $call(callback, receiver, object[index], index, object);
        else index += builtins.holesAfter(object, index, length);
      }
    },

    map(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      const result = builtins.newSpecies(object, length);
      for (let index = 0; index < length; index++) {
        if (index in object) $define(result, index, $call(callback, receiver, object[index], index, object));
        else index += builtins.holesAfter(object, index, length);
      }
      return result;
    },

    filter(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      const result = builtins.newSpecies(object, 0);
      for (let index = 0, count = 0; index < length; index++) {
        if (!(index in object)) {
          index += builtins.holesAfter(object, index, length);
          continue;
        }
        const value = object[index];
        if ($call(callback, receiver, value, index, object)) $define(result, count++, value);
      }
      return result;
    },

    flatMap(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      const result = builtins.newSpecies(object, 0);
      for (let index = 0, count = 0; index < length; index++) {
        if (!(index in object)) {
          index += builtins.holesAfter(object, index, length);
          continue;
        }
        const value = $call(callback, receiver, object[index], index, object);
        if ($isObject(value)) count = builtins.appendFlattened(result, count, value);
        else $define(result, count++, value);
      }
      return result;
    },

    reduce(callback, total = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      let index = 0;
      if (total === undefined && arguments.length < 2) {
        while (index < length && !(index in object)) index += 1 + builtins.holesAfter(object, index, length);
        if (index >= length) throw $NewTypeError("Reduce of empty array with no initial value");
        total = object[index++];
      }
      for (; index < length; index++) {
        if (index in object) total = callback(total, object[index], index, object);
        else index += builtins.holesAfter(object, index, length);
      }
      return total;
    },

    reduceRight(callback, total = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      let index = length - 1;
      if (total === undefined && arguments.length < 2) {
        while (index >= 0 && !(index in object)) index -= 1 + builtins.holesBefore(object, index);
        if (index < 0) throw $NewTypeError("Reduce of empty array with no initial value");
        total = object[index--];
      }
      for (; index >= 0; index--) {
        if (index in object) total = callback(total, object[index], index, object);
        else index -= builtins.holesBefore(object, index);
      }
      return total;
    },

    some(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) {
        if (!(index in object)) index += builtins.holesAfter(object, index, length);
        else if ($call(callback, receiver, object[index], index, object)) return true;
      }
      return false;
    },

    every(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) {
        if (!(index in object)) index += builtins.holesAfter(object, index, length);
        else if (!$call(callback, receiver, object[index], index, object)) return false;
      }
      return true;
    },

    find(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) {
        const value = object[index];
        if ($call(callback, receiver, value, index, object)) return value;
      }
    },

    findIndex(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = 0; index < length; index++) {
        if ($call(callback, receiver, object[index], index, object)) return index;
      }
      return -1;
    },

    findLast(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = length - 1; index >= 0; index--) {
        const value = object[index];
        if ($call(callback, receiver, value, index, object)) return value;
      }
    },

    findLastIndex(callback, receiver = undefined) {
      const object = $isObject(this) ? this : $ToObject(this);
      let length = object.length;
      if (!(typeof length === "number" && (length | 0) === length && length >= 0)) length = builtins.toLength(length);
      if (typeof callback !== "function") builtins.expectCallable(callback);
      for (let index = length - 1; index >= 0; index--) {
        if ($call(callback, receiver, object[index], index, object)) return index;
      }
      return -1;
    },

    // A stable merge sort of short runs. The comparator always gets the later element first.
    sort(comparator) {
      if (comparator === undefined) return builtins.sortAsText(this);
      if (typeof comparator !== "function") builtins.checkComparator(comparator);
      const object = $isObject(this) ? this : $ToObject(this), length = builtins.toLength(object.length);
      let from = builtins.sortable(object, length), count = from.length;
      while (count > 0 && from[count - 1] === undefined) count--;
      for (let next = 1; next < count; next++) {
        const value = from[next];
        let place = next;
        for (; (place & 7) !== 0 && +comparator(value, from[place - 1]) < 0; place--) from[place] = from[place - 1];
        from[place] = value;
      }
      let to = count > 8 ? builtins.sortable(from, from.length) : from;
      for (let width = 8; width < count; width *= 2) {
        for (let out = 0; out < count;) {
          const middle = out + width < count ? out + width : count, end = middle + width < count ? middle + width : count;
          let left = out, right = middle;
          if (right < end && +comparator(from[right], from[right - 1]) < 0) {
            // A branch on the outcome would be mispredicted half the time.
            do {
              const takesRight = (+comparator(from[right], from[left]) < 0) | 0;
              to[out++] = from[left + ((right - left) & 0 - takesRight) | 0];
              right = right + takesRight | 0;
              left = left + 1 - takesRight | 0;
            } while (left < middle && right < end);
          }
          while (left < middle) to[out++] = from[left++];
          while (right < end) to[out++] = from[right++];
        }
        const merged = to;
        to = from;
        from = merged;
      }
      return builtins.putSorted(object, length, from);
    },

    toSorted(comparator) {
      return $call(builtins.sort, builtins.copyToSort(this, comparator), comparator);
    },

    from(items, mapper = undefined, receiver = undefined) {
      if (mapper === undefined) return builtins.collect(this, items);
      if (typeof mapper !== "function") builtins.expectCallable(mapper);
      const method = builtins.getMethod(items, builtins.iterator);
      let result, index = 0;
      if (method === undefined) {
        const object = $ToObject(items), length = builtins.toLength(object.length);
        result = builtins.newArrayOf(this, length);
        for (; index < length; index++) $define(result, index, $call(mapper, receiver, object[index], index));
      } else {
        result = builtins.newArrayOf(this);
        for (const value of builtins.iterable(items, builtins.iterator, method)) {
          $define(result, index, $call(mapper, receiver, value, index));
          index++;
        }
      }
      result.length = index;
      return result;
    },

    // The public function must not inherit from `AsyncFunction.prototype`.
    fromAsync(items, mapper = undefined, receiver = undefined) {
      return builtins.collectAsync(this, items, mapper, receiver);
    },

    async collectAsync(constructor, items, mapper, receiver) {
      if (mapper !== undefined) builtins.expectCallable(mapper);
      let key = builtins.asyncIterator, method = builtins.getMethod(items, key);
      if (method === undefined) method = builtins.getMethod(items, key = builtins.iterator);
      let result, index = 0;
      if (method === undefined) {
        const object = $ToObject(items), length = builtins.toLength(object.length);
        result = builtins.newArrayOf(constructor, length);
        for (; index < length; index++) {
          const value = await object[index];
          $define(result, index, mapper === undefined ? value : await $call(mapper, receiver, value, index));
        }
      } else {
        result = builtins.newArrayOf(constructor);
        for await (const value of builtins.wrappedIterable(items, key, method)) {
          $define(result, index, mapper === undefined ? value : await $call(mapper, receiver, value, index));
          index++;
        }
      }
      result.length = index;
      return result;
    },
  });
}
