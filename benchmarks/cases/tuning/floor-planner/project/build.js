// Minifies the planner, and checks that the result can open a saved plan.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const vm = require("node:vm");
const { minify } = require("terser");

async function main() {
  const options = JSON.parse(fs.readFileSync("terser.json", "utf8"));
  const { code } = await minify(fs.readFileSync("src/planner.js", "utf8"), options);
  fs.mkdirSync("dist", { recursive: true });
  fs.writeFileSync("dist/planner.min.js", code);

  const page = {};
  vm.runInNewContext(code, page, "planner.min.js");
  const saved = JSON.stringify([{ type: "Desk", x: 2, y: 3 }]);
  assert.equal(JSON.stringify(page.loadPlan(saved)), saved);
}

main();
