const { fineFor } = require("./fines");

jest.mock("./catalogue", () => ({
  loansOf: jest.fn(() => [
    { title: "Atlas", daysLate: 3 },
    { title: "Cookbook", daysLate: 0 },
  ]),
}));

test("charges for late loans only", () => {
  expect(fineFor("A-104")).toBe(60);
});
