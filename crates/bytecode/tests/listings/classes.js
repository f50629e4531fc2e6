class Point extends Base {
  #x = 0;
  constructor(x) { super(); this.#x = x; }
  #double() { return this.#x * 2; }
  size() { return super.size() + this.#double(); }
}
