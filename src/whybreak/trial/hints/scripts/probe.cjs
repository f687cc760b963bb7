// Loaded by the command's own Node, of whatever version, during a baseline run. See ../probe.py.
"use strict";
try {
  const fs = require("fs");
  const append = fs.appendFileSync;
  const log = process.env.WHYBREAK_PROBE;
  const seen = new Set();
  const note = (lines) => {
    try {
      append(log, lines.map((line) => line + "\n").join(""));
    } catch (_) {}
  };
  const reader = () => {
    try {
      return new Error().stack.split("\n").find((line, at) => at && !line.includes(__filename));
    } catch (_) {}
  };
  // Copying the whole environment reads every name, in order, and tells nothing.
  let listed = [];
  const isNext = (name) => listed[listed.length - 1] === name;
  const read = (name) => {
    if (isNext(name)) {
      listed.pop();
    } else if (typeof name === "string" && !seen.has(name)) {
      seen.add(name);
      note(["env " + name + "=" + reader()]);
    }
  };
  process.env = new Proxy(process.env, {
    get: (env, name) => (read(name), env[name]),
    has: (env, name) => (isNext(name) || read(name), name in env),
    set: (env, name, value) => ((env[name] = value), true),
    ownKeys(env) {
      if (!seen.has(env)) note(["bulk node"]);
      seen.add(env);
      listed = Object.keys(env).reverse();
      return Reflect.ownKeys(env);
    },
  });
  process.on("exit", () => note(Object.keys(require.cache).map((path) => "file " + path)));
  note(["runtime node"]);
} catch (_) {}
