const { loansOf } = require("./catalogue");

const CENTS_A_DAY = 20;

exports.fineFor = (card) =>
  loansOf(card)
    .filter((loan) => loan.daysLate > 0)
    .reduce((cents, loan) => cents + loan.daysLate * CENTS_A_DAY, 0);
