const assert = require("node:assert/strict");
const test = require("node:test");
const { rgb } = require(".");

test("gives a colour's channels", () => {
  assert.deepEqual(rgb("primary"), [11, 92, 173]);
});
