import { expect } from "chai";
import { trackLength } from "../src/length.js";

it("gives minutes and seconds", () => {
  expect(trackLength(8_158_500, 44_100)).to.equal("3:05");
});
