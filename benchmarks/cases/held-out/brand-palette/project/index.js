const colours = require("./lib/colours.json");

exports.rgb = (name) => [1, 3, 5].map((at) => parseInt(colours[name].slice(at, at + 2), 16));
