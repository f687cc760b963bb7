import autoprefixer from "autoprefixer";
import matter from "gray-matter";
import MarkdownIt from "markdown-it";
import nunjucks from "nunjucks";
import postcss from "postcss";
import manifest from "./package.json" assert { type: "json" };

const page = matter("---\ntitle: Home\n---\n# Welcome\n");
const { css } = await postcss([autoprefixer]).process("h1 { user-select: none }", { from: undefined });
const body = new MarkdownIt().render(page.content);
const layout = "<title>{{ title }} {{ version }}</title><style>{{ css }}</style>{{ body | safe }}";
console.log(nunjucks.renderString(layout, { ...page.data, version: manifest.version, css, body }));
