const { createElement, useState } = require("react");

exports.Counter = function Counter() {
  const [count, setCount] = useState(0);
  return createElement("button", { onClick: () => setCount(count + 1) }, `Clicked ${count} times`);
};
