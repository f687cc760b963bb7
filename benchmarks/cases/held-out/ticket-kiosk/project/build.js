const fs = require("node:fs");
const autoprefixer = require("autoprefixer");
const postcss = require("postcss");

exports.build = async (from) => {
  const result = await postcss([autoprefixer]).process(fs.readFileSync(from, "utf8"), { from });
  return result.css;
};
