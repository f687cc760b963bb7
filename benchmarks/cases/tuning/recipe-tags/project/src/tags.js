export function allTags(recipes) {
  const tags = new Set();
  recipes.forEach((recipe) => recipe.tags.forEach((tag) => tags.add(tag)));
  return [...tags].sort();
}

export const tagLinks = (recipes) => allTags(recipes).map((tag) => `/tags/${tag.toLowerCase()}`);
