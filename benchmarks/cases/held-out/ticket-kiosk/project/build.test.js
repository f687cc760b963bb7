const assert = require("node:assert/strict");
const test = require("node:test");
const { build } = require("./build");

test("the header stays put on the station kiosks", async () => {
  assert.match(await build("src/kiosk.css"), /position: -webkit-sticky/);
});
