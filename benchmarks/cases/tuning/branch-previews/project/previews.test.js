const assert = require("node:assert");
const fs = require("node:fs");
const path = require("node:path");
const test = require("node:test");
const { git, openPreview } = require("./previews");

test("a preview holds the branch's pages", (t) => {
  const scratch = fs.mkdtempSync(path.join(__dirname, "scratch-"));
  t.after(() => fs.rmSync(scratch, { recursive: true }));
  const site = path.join(scratch, "site");
  git(scratch, "init", "--quiet", "--initial-branch=main", "site");
  git(site, "config", "user.name", "Test");
  git(site, "config", "user.email", "test@example.com");
  fs.writeFileSync(path.join(site, "index.html"), "Welcome");
  git(site, "add", ".");
  git(site, "commit", "--quiet", "--message", "Add a page");
  git(site, "branch", "draft");

  const preview = openPreview(site, "draft");

  assert.equal(fs.readFileSync(path.join(preview, "index.html"), "utf8"), "Welcome");
});
