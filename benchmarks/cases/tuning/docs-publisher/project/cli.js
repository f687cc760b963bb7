const fs = require("node:fs");
const path = require("node:path");
const yargs = require("yargs/yargs");

const pages = (folder) => fs.readdirSync(folder).filter((name) => name.endsWith(".md"));

function check({ source, logLevel }) {
  for (const page of pages(source)) {
    if (logLevel === "debug") console.log(`reading ${page}`);
    if (!fs.readFileSync(path.join(source, page), "utf8").startsWith("# ")) throw new Error(`${page} has no title`);
  }
  console.log("Every page has a title.");
}

function upload({ source, bucket, release }) {
  for (const page of pages(source)) console.log(`${page} -> ${bucket}/${release}/${page}`);
}

yargs(process.argv.slice(2))
  .env("DOCS")
  .option("source", { default: "pages", describe: "The folder of pages" })
  .option("release", { default: "latest", describe: "The version that the pages describe" })
  .option("log-level", { choices: ["debug", "info", "warn"], default: "info" })
  .command("check", "Check the pages", {}, check)
  .command("upload", "List where each page goes", { bucket: { type: "string", demandOption: true } }, upload)
  .demandCommand()
  .strict()
  .showHelpOnFail(false)
  .parse();
