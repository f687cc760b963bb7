const { execFileSync } = require("node:child_process");
const path = require("node:path");

function git(cwd, ...args) {
  return execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" });
}

// Checks a branch out beside the repository, and returns its folder.
function openPreview(repository, branch) {
  const folder = path.join(repository, "..", `preview-${branch}`);
  git(repository, "worktree", "add", "--quiet", folder, branch);
  return folder;
}

module.exports = { git, openPreview };
