/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return Array.from(within.querySelectorAll(selector));
}

const [sheet, packet, place, previous, next, closer] = ["fields", "packet", "place", "previous", "next", "close"].map(
  id => all(`#${id}`)[0],
);

/**
 * The arrows that Previous and Next step through: a finding's evidence, or else the chosen arrow's ladder.
 * @type {HTMLElement[]}
 */
let tour = [];

/**
 * @param {Element[]} elements
 * @param {string} mark
 */
function markOnly(elements, mark) {
  for (const element of [...all(`.${mark}`), ...elements]) {
    element.classList.toggle(mark, elements.includes(element));
  }
}

/**
 * @param {string} tag
 * @param {string | null} text
 */
function textElement(tag, text) {
  const element = document.createElement(tag);
  element.textContent = text;
  return element;
}

/** @param {HTMLElement} arrow */
function showFields(arrow) {
  markOnly([arrow], "chosen");
  if (!tour.includes(arrow)) {
    tour = all(".arrow[data-fields]", arrow.parentElement ?? document);
  }
  const list = document.createElement("dl");
  for (const field of arrow.dataset.fields?.split("|") ?? []) {
    const at = field.indexOf("=");
    list.append(textElement("dt", field.slice(0, at)), textElement("dd", field.slice(at + 1)));
  }
  const index = tour.indexOf(arrow);
  previous.toggleAttribute("disabled", index === 0);
  next.toggleAttribute("disabled", index === tour.length - 1);
  place.textContent = `${index + 1} of ${tour.length}`;
  packet.replaceChildren(textElement("h3", all(".label", arrow)[0].textContent), list);
  sheet.classList.add("open");
}

/** @param {HTMLElement} arrow */
function visit(arrow) {
  showFields(arrow);
  arrow.scrollIntoView({ block: "center" });
}

/** @param {number} by */
function step(by) {
  visit(tour[tour.indexOf(all(".chosen")[0]) + by]);
}

/** @param {HTMLAnchorElement} link */
function showEvidence(link) {
  const [arrow] = all(link.hash);
  const ids = link.closest(".finding")?.getAttribute("data-arrows")?.split(" ") ?? [];
  tour = all(ids.map(id => `#${id}`).join());
  markOnly(tour, "evidence");
  // A history entry lets the browser's Back button return to the findings.
  history.pushState(null, "", link.hash);
  visit(arrow);
  arrow.focus({ preventScroll: true });
}

function closeSheet() {
  sheet.classList.remove("open");
  markOnly([], "chosen");
}

function followAddress() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.dataset.fields) {
    visit(target);
  }
}

/**
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
function hit(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/** @param {Event} event */
function chooseArrow(event) {
  const arrow = hit(event, ".arrow[data-fields]");
  if (arrow) {
    showFields(arrow);
  }
}

previous.addEventListener("click", () => step(-1));
next.addEventListener("click", () => step(1));
closer.addEventListener("click", closeSheet);
document.addEventListener("keydown", event => event.key === "Escape" && closeSheet());
window.addEventListener("hashchange", followAddress);
document.addEventListener("focusin", chooseArrow);
document.addEventListener("click", chooseArrow);
document.addEventListener("click", event => {
  const link = hit(event, ".finding a");
  if (link instanceof HTMLAnchorElement) {
    event.preventDefault();
    showEvidence(link);
  }
});
followAddress();
