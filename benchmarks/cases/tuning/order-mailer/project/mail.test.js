const assert = require("assert");
const { Order, confirm } = require("./mail");

it("states the order and its total", async () => {
  const mail = await confirm(new Order("K-218", "2020-02-03", [12.5, 4.25]), "buyer@example.com");
  assert.deepStrictEqual(mail.text.split(/\n+/), ["Order K-218 of 3 February 2020", "Total: 16.75"]);
});
