const assert = require("node:assert");
const { test } = require("node:test");
const request = require("supertest");
const app = require("./app");

for (const [what, count] of [["one floor", 4], ["a whole building", 32]]) {
  test(`reports on ${what}`, async () => {
    const query = Array.from({ length: count }, (_, index) => `tenancy=${index + 1}`).join("&");
    const { text } = await request(app).get(`/reports/rent?${query}`).expect(200);
    assert.equal(text.trim().split("\n").length, count + 1);
  });
}
