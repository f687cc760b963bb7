const fs = require("node:fs");
const { minify } = require("html-minifier-terser");
const options = require("./html-minifier.json");

exports.publish = (page) => minify(fs.readFileSync(page, "utf8"), options);

exports.searchText = (html) =>
  html.slice(html.indexOf("<h1")).replace(/<[^>]*>/g, "").replace(/\s+/g, " ");
