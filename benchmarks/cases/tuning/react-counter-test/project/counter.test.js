const assert = require("node:assert");
const { test } = require("node:test");
const { act, createElement } = require("react");
const { create } = require("react-test-renderer");
const { Counter } = require("./counter");

globalThis.IS_REACT_ACT_ENVIRONMENT = true;

test("a click is counted", async () => {
  let view;
  await act(async () => (view = create(createElement(Counter))));
  await act(async () => view.root.findByType("button").props.onClick());
  assert.deepStrictEqual(view.toJSON().children, ["Clicked 1 times"]);
});
