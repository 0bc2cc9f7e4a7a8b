/** @type {Set<string>} */
const kept = new Set();

/** @param {Event} event */
function portAt(event) {
  return event.target instanceof SVGElement ? event.target.dataset.key : undefined;
}

/** @param {string} [pointedAt] */
function pick(pointedAt) {
  const picked = new Set(pointedAt ? [...kept, pointedAt] : kept);
  for (const port of document.querySelectorAll(".port")) {
    port.classList.toggle("picked", picked.has(port.getAttribute("data-key") ?? ""));
  }
  emphasiseLines(picked);
}

const topology = document.querySelector(".topology");

topology?.addEventListener("mouseover", event => pick(portAt(event)));
topology?.addEventListener("mouseleave", () => pick());
topology?.addEventListener("click", event => {
  const port = portAt(event);
  if (!port) {
    kept.clear();
  } else if (!kept.delete(port)) {
    kept.add(port);
  }
  pick();
});
