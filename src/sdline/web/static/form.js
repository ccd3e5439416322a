// A tab's controls, which only ever mirror its values. web/inputs.py writes their HTML.
const controls = (root) => root.querySelectorAll("[data-name]");
export const valueIn = (control) =>
  control.type === "checkbox" ? (control.checked ? "on" : "") : control.value;

// Two questions may have radio buttons of one name, and a choice that only one offers stays with it.
function valueFor(control, values) {
  const { name, default: usual = "" } = control.dataset;
  const value = values[name] ?? usual;
  const offered = () => [...controls(control.closest("fieldset"))].some((radio) => radio.value === value);
  return control.type !== "radio" || offered() ? value : usual;
}

// Shows the inputs that are in force, and returns those of their values that are not defaults.
export function arrange(section, values) {
  const inForce = {};
  const set = {};
  for (const element of section.querySelectorAll("[data-when], [data-name]")) {
    const { when, name, default: usual = "" } = element.dataset;
    if (when !== undefined) {
      element.hidden = !when.split(" ").filter(Boolean).every((term) => {
        const [other, allowed] = term.split("=");
        return allowed === "*" ? inForce[other] : allowed.split("|").includes(inForce[other] ?? "");
      });
    } else if (element.closest("[data-when][hidden]")) {
      element.removeAttribute("name");
    } else {
      element.name = name;
      inForce[name] = valueFor(element, values);
      if (inForce[name] !== usual) set[name] = inForce[name];
      if (name === "cells") inForce.loaded = values.cells?.trim() || values.file ? "on" : "";
      if (name === "cells" && values.file) set.file = values.file;
    }
  }
  for (const fold of section.querySelectorAll("form details")) {
    const count = [...controls(fold)].filter((control) => set[control.name]).length;
    fold.querySelector("i").textContent = count ? `${count} set` : "";
  }
  for (const label of section.querySelectorAll("[data-file]")) label.textContent = values.file ?? "";
  return values.figure ? { ...set, figure: values.figure } : set;
}

export function put(control, value) {
  if (control.type === "radio") control.checked = control.value === value;
  else if (control.type === "checkbox") control.checked = value !== "";
  else if (control.value !== value) {
    if (control.options && value && ![...control.options].some((option) => option.value === value)) {
      control.add(new Option(value, value));
    }
    control.value = value;
  }
  if (control.type === "range") control.nextElementSibling.value = value.replace("-", "−");
}

export function fill(section, values) {
  for (const control of controls(section)) {
    put(control, valueFor(control, values));
    control.placeholder ||= control.dataset.example ?? "";
  }
}

export function offer(section, menus, hints) {
  for (const control of section.querySelectorAll("[data-name][name]")) {
    const hint = hints[control.name];
    if ("offered" in control.dataset) {
      const { options = [], chosen = "" } = menus[control.name] ?? {};
      const present = [...control.options].map((option) => [option.value, option.text]);
      if (options.length && JSON.stringify(present) !== JSON.stringify(options)) {
        control.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
      }
      control.disabled = !options.length && !control.value;
      if (options.length) control.value = chosen;
    } else if (control.type === "range") {
      if (hint) put(control, hint);
    } else {
      control.placeholder = hint ?? control.dataset.example;
      control.classList.toggle("follows", Boolean(hint));
    }
  }
}

// Marks the inputs at fault, and puts any message under the first.
export function mark(section, names, message) {
  section.querySelector(".error")?.remove();
  for (const control of section.querySelectorAll("form [aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
  const marked = [...section.querySelectorAll("form [name]")].filter(({ name }) => names.includes(name));
  for (const control of marked) {
    control.ariaInvalid = "true";
    control.closest("details")?.setAttribute("open", "");
  }
  const field = marked[0]?.closest(".field");
  if (!field || !message) return;
  const note = document.createElement("p");
  Object.assign(note, { className: "error wide", id: `${section.id}-error`, textContent: message });
  marked[0].setAttribute("aria-describedby", note.id);
  // It goes under the input's row, so that no input moves sideways.
  const row = [...field.closest(".fields").querySelectorAll(".field")];
  (row.findLast((other) => other.offsetParent && other.getBoundingClientRect().bottom === field.getBoundingClientRect().bottom) ?? field).after(note);
}
