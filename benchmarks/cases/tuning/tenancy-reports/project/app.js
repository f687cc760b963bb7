const cors = require("cors");
const { stringify } = require("csv-stringify/sync");
const express = require("express");
const { rateLimit } = require("express-rate-limit");
const helmet = require("helmet");
const uniq = require("lodash/uniq");
const pinoHttp = require("pino-http");
const { z } = require("zod");

const Query = z.object({ tenancy: z.array(z.coerce.number().int()) });

const app = express();
app.use(helmet(), cors(), rateLimit({ limit: 100 }), pinoHttp({ level: "error" }));
app.get("/reports/rent", (request, response) => {
  const query = Query.safeParse(request.query);
  if (!query.success) return response.sendStatus(400);
  const rows = uniq(query.data.tenancy).map((id) => ({ id, rent: 900 + id }));
  response.type("csv").send(stringify(rows, { header: true }));
});

module.exports = app;
