// Puts a reply in place. Each reply replaces all of the last, so no old answer can linger.
const PIECES = { answer: "answer", actions: "actions", gist: "gist", steps: "working", detail: "detail", preview: "preview", saves: "saves" };

export function show(section, reply) {
  const find = (selector) => section.querySelector(selector);
  const focused = document.activeElement;
  for (const [place, piece] of Object.entries(PIECES)) find(`.${place}`).innerHTML = reply[piece] ?? "";
  find(".refusal").textContent = reply.error?.message ?? "";
  find(".welcome").hidden = Boolean(reply.error || reply.answer || reply.gist);
  find("[data-fold=working]").hidden = !reply.worked;
  find("[data-fold=detail]").hidden = !reply.detail;
  find("[data-fold=preview]").hidden = !reply.preview;
  find(".peek span").textContent = reply.error?.message ?? inBrief(section);
  find(".peek").classList.toggle("alarm", Boolean(reply.error));
  showKinds(find(".kinds"), reply.menus?.figure);
  unclip(section);
  if (!focused.isConnected) refocus(section, focused);
}

function inBrief(section) {
  const parts = section.querySelectorAll(".answer > .sdline :is(.facts td:last-child, p:not(.note) > strong)");
  return [...parts].slice(0, 5).map((part) => part.textContent).join(" · ");
}

// As it is shown, but in the colours of a light page.
export function figureFile(section) {
  const svg = section.querySelector(".figure svg").cloneNode(true);
  svg.removeAttribute("style");
  return { report: new XMLSerializer().serializeToString(svg), name: "sdline-figure.svg" };
}

export function draw(section, { figure = "", caption = "" }) {
  const [scale, holder] = [pixelsPerPoint(), section.querySelector(".stage > figure")];
  holder.hidden = !figure;
  holder.querySelector(".figure").innerHTML = figure;
  holder.querySelector("figcaption").textContent = caption;
  const svg = holder.querySelector("svg");
  if (!svg) return;
  svg.style.width = `${svg.viewBox.baseVal.width * scale}px`;
  Object.assign(svg, { role: "img", ariaLabel: caption || "Figure" });
  section.dispatchEvent(new Event("drawn"));
}

function showKinds(row, { options = [], chosen } = {}) {
  row.replaceChildren(...(options.length > 1 ? options : []).map(([figure, textContent]) => {
    const button = document.createElement("button");
    button.dataset.set = JSON.stringify({ figure });
    return Object.assign(button, { textContent, ariaPressed: String(figure === chosen) });
  }));
}

function refocus(section, old) {
  const same = (other) => ["for", "set"].some((key) => old.dataset[key] && other.dataset[key] === old.dataset[key])
    || (old.textContent && other.textContent === old.textContent);
  const stage = section.querySelector(".stage");
  ([...stage.querySelectorAll("button, input")].find(same) ?? stage).focus({ preventScroll: true });
}

// No number is cut off: a table that is too wide wraps or is set row by row, and an equation as text.
export function unclip(section) {
  const boxes = [...section.querySelectorAll(".sdline .wide, .equation")].filter((each) => !each.closest("details:not([open])"));
  const clipped = () => boxes.filter((each) => each.scrollWidth > each.clientWidth + 1);
  for (const box of boxes) box.classList.remove("tight", "narrow");
  for (const box of clipped()) box.classList.toggle("tight", box.querySelectorAll("th").length < 4);
  for (const box of clipped()) {
    box.classList.add("narrow");
    const heads = box.querySelectorAll("th");
    for (const cell of box.querySelectorAll("td")) cell.dataset.head = heads[cell.cellIndex]?.textContent ?? "";
  }
}

// A figure's text keeps pace with the page's.
function pixelsPerPoint() {
  const rem = Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
  return (rem / 16) * (innerWidth < 900 ? 1.28 : 1.45);
}

export function roomIn(section) {
  const stage = section.querySelector(".stage");
  const { fontSize, paddingLeft } = getComputedStyle(stage);
  const width = stage.clientWidth - 2 * Number.parseFloat(paddingLeft);
  // On a sideways phone the figure has the screen to itself, except that Explore's key must show too.
  const [low, usual] = section.id === "explore" ? [8.2, 14.5] : [3, section.querySelector(".modes")?.offsetParent ? 18.5 : 14];
  const forText = Number.parseFloat(fontSize) * (innerHeight < 500 ? low : usual);
  return [width, innerHeight - forText].map((side) => Math.floor(side / pixelsPerPoint()));
}

// Mathematics would otherwise be copied as one symbol a line.
export function copyAsText(event) {
  const selection = getSelection();
  const equations = [...document.querySelectorAll(".equation")].filter((each) => selection.containsNode(each, true));
  if (!equations.length) return;
  const copy = document.createElement("div");
  copy.append(selection.getRangeAt(0).cloneContents());
  if (!copy.querySelector(".equation")) copy.textContent = equations[0].dataset.text;
  for (const equation of copy.querySelectorAll(".equation")) equation.textContent = equation.dataset.text;
  document.body.append(copy);
  // biome-ignore lint/performance/useDomNodeTextContent: only innerText keeps the line breaks
  event.clipboardData.setData("text/plain", copy.innerText);
  copy.remove();
  event.preventDefault();
}
