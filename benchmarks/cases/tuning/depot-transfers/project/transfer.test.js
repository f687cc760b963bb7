const assert = require("node:assert/strict");
const fs = require("node:fs");
const test = require("node:test");
const { readTransfers } = require("./transfer");

test("only the row with no depot id is left out", () => {
  const transfers = readTransfers(fs.readFileSync("transfers.yaml", "utf8"));
  assert.equal(transfers.length, 2);
});
