const TOGGLES = '[data-toggle="menu"]:not(.disabled):not(:disabled)';

exports.attach = (root, onOpen) => {
  for (const toggle of root.querySelectorAll(TOGGLES)) {
    toggle.addEventListener("click", () => {
      toggle.setAttribute("aria-expanded", "true");
      onOpen(toggle.id);
    });
  }
};
