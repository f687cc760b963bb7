const assert = require("node:assert/strict");
const { subtitle } = require("./subtitle");

describe("subtitle", () => {
  it("describes a short article", () => {
    assert.equal(subtitle({ words: 300, site: "Blog" }), "Blog, 300 words, 2 min");
  });

  it("describes a long article", () => {
    assert.equal(subtitle({ words: 4800, site: "Blog" }), "Blog, 4,800 words, 20 min");
  });
});
