const assert = require("node:assert/strict");
const fs = require("node:fs");
const { episodes } = require("../feed");

describe("a feed", () => {
  it("gives the items that have audio", async () => {
    const found = await episodes(fs.readFileSync("test/feed.xml", "utf8"));
    assert.deepEqual(found, [{ title: "Pruning roses", month: "2023-03" }]);
  });
});
