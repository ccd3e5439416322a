// Moves a point of the Explore figure, by pointer or keyboard. Places are shares of the frame.
const GRAB_PIXELS = 24;
const STEP = 0.03;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export function makeDraggable(tab) {
  const figure = tab.find(".figure");
  const moved = tab.fields.get("moved");
  const ring = Object.assign(document.createElement("span"), { className: "ring" });
  let picked = null;
  let held = false;
  Object.assign(figure, { tabIndex: 0, role: "application", ariaLabel: "Scatter plot with movable points" });
  figure.setAttribute("aria-describedby", "drag-help");

  const centres = () => [...figure.querySelectorAll("#explore-points use")].map((dot) => {
    const box = dot.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  });
  const inFrame = ([x, y]) => {
    const frame = figure.querySelector("#explore-frame").getBoundingClientRect();
    return [(x - frame.left) / frame.width, (frame.bottom - y) / frame.height];
  };
  const moves = () => moved.value.split(" ").filter(Boolean).map((move) => move.split("_"));
  const nearest = ({ clientX, clientY }) => {
    const gaps = centres().map(([x, y]) => Math.hypot(x - clientX, y - clientY));
    return Math.min(...gaps) <= GRAB_PIXELS ? gaps.indexOf(Math.min(...gaps)) : null;
  };

  function moveTo(place) {
    const kept = place.map((share) => Math.min(0.99, Math.max(0.01, share)).toFixed(3));
    const others = moves().filter(([point]) => Number(point) !== picked);
    moved.value = [...others, [picked, ...kept]].map((move) => move.join("_")).join(" ");
    tab.update();
  }

  function markPicked() {
    const centre = centres()[picked];
    if (!centre) return ring.remove();
    const box = figure.getBoundingClientRect();
    Object.assign(ring.style, { left: `${centre[0] - box.x}px`, top: `${centre[1] - box.y}px` });
    figure.append(ring);
  }

  tab.section.addEventListener("shown", markPicked);
  figure.addEventListener("pointerdown", (event) => {
    picked = nearest(event);
    held = picked !== null;
    if (held) figure.setPointerCapture(event.pointerId);
    markPicked();
  });
  figure.addEventListener("pointermove", (event) => {
    if (held) moveTo(inFrame([event.clientX, event.clientY]));
    figure.style.cursor = held ? "grabbing" : nearest(event) === null ? "" : "grab";
  });
  figure.addEventListener("lostpointercapture", () => (held = false));
  figure.addEventListener("keydown", (event) => {
    const arrow = ARROWS[event.key];
    if (!(arrow || event.key === " ") || !centres().length) return;
    event.preventDefault();
    picked = arrow ? (picked ?? 0) : ((picked ?? -1) + 1) % centres().length;
    if (!arrow) return markPicked();
    const from = moves().find(([point]) => Number(point) === picked)?.slice(1) ?? inFrame(centres()[picked]);
    moveTo(from.map((share, axis) => Number(share) + STEP * arrow[axis]));
  });
  document.getElementById("put-back").addEventListener("click", () => {
    moved.value = "";
    picked = null;
    tab.update();
  });
}
