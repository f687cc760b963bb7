const Redis = require("ioredis");

function openCounter({ host, port }) {
  const redis = new Redis({
    host,
    port: Number(process.env.REDIS_PORT || port),
    keyPrefix: process.env.VISITS_PREFIX || "visits:",
    enableReadyCheck: false,
    retryStrategy: null,
    lazyConnect: true,
  });
  redis.on("error", (error) => console.error("store:", error));
  return {
    ready: redis.connect(),
    count: (page) => redis.incr(page),
    close: () => redis.disconnect(),
  };
}

module.exports = { openCounter };
