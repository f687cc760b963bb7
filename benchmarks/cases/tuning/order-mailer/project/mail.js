const currency = require("currency.js");
const Handlebars = require("handlebars");
const htmlToText = require("html-to-text");
const juice = require("juice");
const moment = require("moment");
const nodemailer = require("nodemailer");

class Order {
  constructor(code, placed, prices) {
    Object.assign(this, { code, placed, prices });
  }

  get total() {
    return this.prices.reduce((sum, price) => sum.add(price), currency(0)).toString();
  }
}

Handlebars.registerHelper("day", (date) => moment.utc(date).format("D MMMM YYYY"));
const template = Handlebars.compile(`<style>p { margin: 0 }</style>
<p>Order {{order.code}} of {{day order.placed}}</p>
<p>Total: {{order.total}}</p>`);

async function confirm(order, to) {
  const html = juice(template({ order }));
  const mail = { from: "shop@example.com", to, subject: "Your order", html, text: htmlToText.fromString(html) };
  const sent = await nodemailer.createTransport({ jsonTransport: true }).sendMail(mail);
  return JSON.parse(sent.message);
}

module.exports = { Order, confirm };
