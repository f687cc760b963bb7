export function popupText(trail) {
  const { name, metres } = trail.properties;
  const warning = trail.properties.closure?.reason;
  const length = `${(metres / 1000).toFixed(1)} km`;
  return [name, length, warning].filter(Boolean).join(", ");
}
