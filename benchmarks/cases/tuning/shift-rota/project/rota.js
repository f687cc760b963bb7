require("dotenv").config({ path: "rota.env" });
const { program } = require("commander");
const { DateTime } = require("luxon");

const { from, json } = program.requiredOption("--from <date>").option("--json").parse().opts();
const teams = process.env.ROTA_TEAMS.split(",");
const shifts = Array.from({ length: Number(process.env.ROTA_DAYS) }, (_, days) => ({
  date: DateTime.fromISO(from).plus({ days }).toISODate(),
  team: teams[days % teams.length],
}));

if (json) {
  console.log(JSON.stringify(shifts));
} else {
  console.table(shifts);
}
