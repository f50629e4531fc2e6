function filled(length, value) {
  const array = [];
  while (array.length < length) array.push(value);
  return array;
}
