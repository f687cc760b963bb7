const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const test = require("node:test");

test("the teams take turns", () => {
  const output = execFileSync(process.execPath, ["rota.js", "--from", "2025-09-01", "--json"]);
  assert.deepEqual(JSON.parse(output)[3], { date: "2025-09-04", team: "red" });
});
