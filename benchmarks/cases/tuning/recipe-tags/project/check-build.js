const assert = require("node:assert/strict");
const fs = require("node:fs");
const { transformFileSync } = require("@swc/core");

fs.mkdirSync("dist", { recursive: true });
fs.writeFileSync("dist/tags.js", transformFileSync("src/tags.js").code);

const { tagLinks } = require("./dist/tags");
const recipes = [{ tags: ["Soup", "Quick"] }, { tags: ["Quick"] }];
assert.deepEqual(tagLinks(recipes), ["/tags/quick", "/tags/soup"]);
console.log("The build works.");
