const fs = require("node:fs");
const yaml = require("js-yaml");

const colours = yaml.load(fs.readFileSync("palette.yaml", "utf8"));
fs.mkdirSync("lib", { recursive: true });
fs.writeFileSync("lib/colours.json", JSON.stringify(colours, null, 2));
