const assert = require("node:assert/strict");
const test = require("node:test");
const { publish, searchText } = require("./site");

test("a published page can be found by a phrase", async () => {
  assert.match(searchText(await publish("pages/canal.html")), /the old mill and follow/);
});
