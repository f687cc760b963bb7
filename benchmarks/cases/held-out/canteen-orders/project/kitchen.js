const config = require("config");

exports.portionsLeft = (orders) =>
  config.get("kitchen.portions") - orders.reduce((sum, order) => sum + order.portions, 0);
