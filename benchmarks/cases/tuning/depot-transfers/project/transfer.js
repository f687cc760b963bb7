const { IsInt, IsUUID, Min, validateSync } = require("class-validator");
const dayjs = require("dayjs");
const YAML = require("yaml");

class Transfer {}
IsUUID()(Transfer.prototype, "depot");
IsInt()(Transfer.prototype, "pallets");
Min(1)(Transfer.prototype, "pallets");

// Reads a list of transfers, and leaves out the rows that are not valid.
function readTransfers(text) {
  return YAML.parse(text)
    .map((row) => Object.assign(new Transfer(), row, { due: dayjs(row.due) }))
    .filter((transfer) => validateSync(transfer).length === 0);
}

module.exports = { readTransfers };
