// A tab's whole state is `values` and `file`. The controls, the link and the answer follow from it.
import { arrange, fill, mark, offer, valueIn } from "./form.js";
import { linkTo, PASTED, remember } from "./links.js";
import { draw, figureFile, roomIn, show, unclip } from "./stage.js";
import { ask, installed } from "./transport.js";

const LARGEST_FILE = 25e6;
const LONGEST_IN_BOX = 1e6;
const STALE_AFTER_MS = 500;

export class Tab {
  values = {};
  file = null;
  reply = {};

  constructor(section) {
    this.section = section;
    this.id = section.id;
    section.append(document.getElementById("stage").content.cloneNode(true));
    this.find(".welcome p").textContent = section.dataset.welcome;
    const modes = this.find("form > fieldset:first-child");
    if (modes) {
      modes.className = "modes";
      section.prepend(document.createElement("form"));
      section.firstChild.className = "strip";
      section.firstChild.append(modes);
    }
    section.addEventListener("submit", (event) => {
      event.preventDefault();
      this.changed();
    });
    section.addEventListener("beforeinput", ({ target }) => {
      this.replacing = target.value && target.selectionEnd - target.selectionStart === target.value.length;
    });
    section.addEventListener("input", ({ target }) => this.edited(target));
    section.addEventListener("toggle", ({ target }) => {
      if (target.dataset.fold === "working" && target.open) this.update();
      unclip(section);
    }, true);
    draw(section, {});
    show(section, {});
  }

  find(selector) { return this.section.querySelector(selector); }
  get takesFiles() { return Boolean(this.find("[name=cells]")); }
  get dragging() { return Boolean(this.find("[type=range][name]")); }
  get link() { return linkTo(this.id, arrange(this.section, this.values)); }

  // The kind of question and the course, which are all that outlast a fresh start.
  get kept() {
    const chosen = this.section.querySelectorAll("[data-kept][name]:is(:checked, select)");
    return Object.fromEntries([...chosen].map(({ name, value }) => [name, value]));
  }

  become(values, file = null, step = true) {
    Object.assign(this, { values, file });
    fill(this.section, values);
    this.changed(step);
    for (const count of this.section.querySelectorAll("form details i")) {
      if (count.textContent) count.closest("details").open = true;
    }
  }

  start(values, file) { this.become({ ...this.kept, ...values }, file); }
  set(values, step = true) { this.become({ ...this.values, ...values }, this.file, step); }

  record(step = false) {
    const { id, values, file, link } = this;
    document.querySelector(`nav [data-tab=${id}]`).href = link;
    if (!this.section.hidden) remember({ id, values, file, link }, step);
  }

  changed(step = false) {
    this.record(step);
    this.update();
  }

  edited(control) {
    if (control.type === "file") {
      const [file] = control.files;
      control.value = ""; // or else the same file, once corrected, could not be chosen again
      return file && this.take(file);
    }
    const { name = control.dataset.for, clears = "" } = control.dataset;
    const value = valueIn(control);
    this.values = Object.fromEntries(Object.entries(this.values).filter(([other]) => !clears.split(" ").includes(other)));
    if (name === "cells") return this.pasted(value);
    if ("afresh" in control.dataset) return this.start({});
    this.values = { ...this.values, [name]: value };
    fill(this.section, this.values);
    // An answer that is being typed is marked only when it is handed in.
    if (control.closest(".answer")) control.closest("li").className = "";
    else this.changed(control.type === "radio");
  }

  // New data starts afresh, unless it is the data that a link's settings are waiting for.
  settingsFor(name) {
    const { file, cells, ...settings } = this.values;
    return file === name && !this.file ? settings : this.kept;
  }

  pasted(cells) {
    if (cells.length > LONGEST_IN_BOX) return this.take(new File([cells], PASTED));
    const isNew = this.replacing || this.values.file;
    this.replacing = false;
    if (isNew) return this.become({ ...this.settingsFor(PASTED), cells });
    // Inserted text can come as an event for each line, so the rest of the work is done once.
    this.values.cells = cells;
    clearTimeout(this.later);
    this.later = setTimeout(() => this.set({}, false));
    this.update();
  }

  take(file) {
    const { name } = file;
    const refuse = (message) => {
      this.refusal = { error: { message, field: "cells" } };
      this.start({});
    };
    if (file.size > LARGEST_FILE) {
      return refuse(`${name} is over 25 MB. For larger files, ${installed ? "" : "install sdline and "}use sdline fit.`);
    }
    const reader = new FileReader();
    reader.onerror = () => refuse(`${name} cannot be read.`);
    reader.onload = () => {
      const data = reader.result.split("base64,")[1] ?? "";
      this.become({ ...this.settingsFor(name), file: name }, { name, data, key: Math.random() });
    };
    reader.readAsDataURL(file);
  }

  ask(more, report, early) {
    const fields = { ...arrange(this.section, this.values), ...more };
    const file = fields.file ? this.file : null;
    const working = this.find("[data-fold=working]").open;
    return ask(this.id, { fields, file, report, working, room: roomIn(this.section) }, early);
  }

  // One request at a time: what is typed meanwhile goes in the next.
  async update() {
    this.behind = true;
    if (this.section.ariaBusy === "true") return;
    this.section.ariaBusy = "true";
    // By a timer, since a delayed CSS transition would repaint the whole answer at every key.
    const fading = setTimeout(() => this.section.classList.add("stale"), STALE_AFTER_MS);
    while (this.behind) {
      this.behind = false;
      let said = false;
      const reply = this.refusal ?? (await this.ask({}, false, (words) => {
        said = !this.behind || this.dragging;
        if (said) this.show(words, true);
      }));
      if (said && !reply.error) draw(this.section, reply);
      // Only a moving figure is worth showing for inputs that have changed since.
      else if (!this.behind || this.dragging) this.show(reply);
    }
    clearTimeout(fading);
    this.section.classList.remove("stale");
    this.refusal = null;
    this.section.ariaBusy = "false";
  }

  // The last figure stays for the moment that one is still being drawn, so the page does not jump.
  show(reply, drawing = false) {
    this.reply = reply;
    if (!drawing) draw(this.section, reply);
    show(this.section, reply);
    if (!this.behind) {
      this.values = { ...this.values, ...reply.tidied };
      for (const [name, { chosen }] of Object.entries(reply.menus ?? {})) {
        // A column that the data lacks is not kept in the background.
        if (!this.values[name] || this.values[name] === chosen || name === "figure") continue;
        this.set({ [name]: "" }, false);
      }
      if (Object.keys(reply.tidied ?? {}).length) {
        fill(this.section, this.values);
        this.record();
        if (document.activeElement.name in reply.tidied) document.activeElement.select(); // typing then replaces it
      }
      offer(this.section, reply.menus ?? {}, reply.hints ?? {});
    }
    mark(this.section, reply.marked ?? [reply.error?.field], reply.error?.message);
    this.section.dispatchEvent(new Event("shown"));
  }

  async save(more) {
    const reply = more.save === "figure" ? figureFile(this.section) : await this.ask(more, true);
    if (!reply.report) return this.show(reply);
    if (more.print) {
      const frame = Object.assign(document.createElement("iframe"), { srcdoc: reply.report, className: "printer" });
      frame.addEventListener("load", () => frame.contentWindow.print());
      document.querySelector(".printer")?.remove();
      return document.body.append(frame);
    }
    const href = URL.createObjectURL(new Blob([reply.report]));
    Object.assign(document.createElement("a"), { href, download: reply.name }).click();
    URL.revokeObjectURL(href);
  }
}
