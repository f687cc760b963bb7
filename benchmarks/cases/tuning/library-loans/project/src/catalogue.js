const fs = require("node:fs");

exports.loansOf = (card) => JSON.parse(fs.readFileSync(`data/${card}.json`, "utf8"));
