class Furniture {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }

  toJSON() {
    return { type: this.constructor.name, x: this.x, y: this.y };
  }
}

class Desk extends Furniture {}
class Shelf extends Furniture {}

const kinds = new Map([Desk, Shelf].map((kind) => [kind.name, kind]));

globalThis.loadPlan = function (text) {
  return JSON.parse(text).map(({ type, x, y }) => {
    const Kind = kinds.get(type);
    return new Kind(x, y);
  });
};
