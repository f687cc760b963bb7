import { popupText } from "./popup.js";

export function showTrail(trail) {
  document.querySelector("#popup").textContent = popupText(trail);
}
