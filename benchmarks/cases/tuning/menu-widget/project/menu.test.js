const { expect } = require("chai");
const { JSDOM } = require("jsdom");
const sinon = require("sinon");
const { attach } = require("./menu");

it("opens only the menus that are enabled", function () {
  this.timeout(20000);
  const { document } = new JSDOM(`
    <button id="file" data-toggle="menu">File</button>
    <button id="edit" data-toggle="menu" class="disabled">Edit</button>`).window;
  const onOpen = sinon.spy();
  attach(document, onOpen);
  for (const id of ["file", "edit"]) document.getElementById(id).click();
  expect(onOpen.args).to.deep.equal([["file"]]);
});
