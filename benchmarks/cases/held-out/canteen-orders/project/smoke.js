const assert = require("node:assert/strict");
const { portionsLeft } = require("./kitchen");

assert.equal(portionsLeft([]) - portionsLeft([{ portions: 2 }, { portions: 1 }]), 3);
console.log("The kitchen takes orders.");
