const chalk = require("chalk");
const program = require("commander");
const dayjs = require("dayjs");
const fs = require("fs-extra");
const yaml = require("js-yaml");
const pick = require("lodash/pick");
const ora = require("ora");

const writers = { json: JSON.stringify, yaml: yaml.dump };

program.option("--format <name>", "json or yaml", "json").parse(process.argv);
const spinner = ora("Exporting").start();
const summary = { ...pick(fs.readJsonSync("package.json"), "name", "version"), year: dayjs("2021-09-14").year() };
const text = writers[program.format.toLowerCase()](summary);
spinner.succeed(chalk.green("Exported"));
console.log(text);
