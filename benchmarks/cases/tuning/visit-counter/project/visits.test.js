const assert = require("node:assert");
const { once } = require("node:events");
const net = require("node:net");
const { test } = require("node:test");
const { openCounter } = require("./visits");

test("counts each visit", async (t) => {
  let total = 0;
  const store = net.createServer((socket) => socket.on("data", () => socket.write(`:${++total}\r\n`)));
  await once(store.listen(0, "127.0.0.1"), "listening");
  t.after(() => store.close());

  const counter = openCounter({ host: "127.0.0.1", port: store.address().port });
  t.after(counter.close);
  await counter.ready;
  assert.equal(await counter.count("/pricing"), 1);
  assert.equal(await counter.count("/pricing"), 2);
});
