const WORDS_PER_MINUTE = 240;

function subtitle({ words, site }) {
  const minutes = Math.ceil(words / WORDS_PER_MINUTE);
  return `${site}, ${words.toLocaleString()} words, ${minutes} min`;
}

module.exports = { subtitle };
