const dayjs = require("dayjs");
const sanitize = require("sanitize-html");
const { parseStringPromise } = require("xml2js");

exports.episodes = async (xml) => {
  const { rss } = await parseStringPromise(xml);
  return rss.channel[0].item
    .filter((item) => item.hasOwnProperty("enclosure"))
    .map((item) => ({
      title: sanitize(item.title[0], { allowedTags: [] }),
      month: dayjs(item.pubDate[0]).format("YYYY-MM"),
    }));
};
