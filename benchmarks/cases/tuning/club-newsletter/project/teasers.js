// Prints the opening words of each article, for the front page.
const fs = require("node:fs");
const matter = require("gray-matter");
const MarkdownIt = require("markdown-it");
const truncate = require("truncate-html");

const markdown = new MarkdownIt();

for (const file of fs.readdirSync("articles")) {
  const { data, content } = matter.read(`articles/${file}`);
  console.log(`<h2>${data.title}</h2>`);
  console.log(truncate(markdown.render(content), 8, { byWords: true }));
}
