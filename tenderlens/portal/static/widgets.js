// <tenderlens-search> and <tenderlens-similar>, for any page that loads this script. The portal's own search bar is
// the first of them, around a form that works without it.
(() => {
  "use strict";
  if (customElements.get("tenderlens-search")) return;

  const script = document.currentScript;
  const portal = script.dataset.portal ? new URL(script.dataset.portal, location) : new URL(".", script.src);
  const PAUSE = 120; // milliseconds without typing before completions are asked for
  let lists = 0;

  /** One line of requests, in which each cancels the one before: a slow reply never overwrites a newer one. */
  class Latest {
    #controller;

    cancel() {
      this.#controller?.abort();
    }

    /** The reply's text and whether it is a success, or null if it was overtaken. */
    async get(path, parameters) {
      this.cancel();
      const { signal } = (this.#controller = new AbortController());
      try {
        const response = await fetch(new URL(`${path}?${parameters}`, portal), { signal, credentials: "omit" });
        const text = await response.text();
        return signal.aborted ? null : { ok: response.ok, text };
      } catch (error) {
        if (signal.aborted) return null;
        console.warn(`tenderlens: ${portal} did not answer. Is ${location.origin} among its cors_origins?`, error);
        return { ok: false, text: "" };
      }
    }
  }

  /** The ARIA combobox pattern on a plain search field. */
  class Completions {
    #input;
    #filters;
    #list = document.createElement("ul");
    #requests = new Latest();
    #timer;
    #active = -1;

    constructor(input, filters) {
      this.#input = input;
      this.#filters = filters;
      const list = this.#list;
      list.id = `tenderlens-completions-${++lists}`;
      list.setAttribute("role", "listbox");
      list.setAttribute("part", "completions");
      list.setAttribute("aria-label", input.dataset.suggestions ?? "Suggestions");
      input.parentNode.append(list);
      input.autocomplete = "off";
      input.setAttribute("role", "combobox");
      input.setAttribute("aria-autocomplete", "list");
      input.setAttribute("aria-controls", list.id);
      this.#close();

      input.addEventListener("input", () => {
        this.#stop();
        this.#activate(-1);
        this.#timer = setTimeout(() => this.#ask(), PAUSE);
      });
      input.addEventListener("keydown", (event) => this.#press(event));
      input.addEventListener("blur", () => this.#close());
      input.form.addEventListener("submit", () => this.#close());
      list.addEventListener("mousedown", (event) => event.preventDefault()); // or the field would lose the focus
      list.addEventListener("click", (event) => this.#choose(event.target.closest("li")));
    }

    async #ask() {
      const typed = this.#input.value.trim();
      if (typed.length < 2) return this.#close();
      const parameters = this.#filters();
      for (const name of ["sort", "ranker"]) parameters.delete(name);
      parameters.set("q", typed);
      parameters.set("limit", 7);
      const reply = await this.#requests.get("api/v1/suggest", parameters);
      if (!reply) return;
      const found = reply.ok ? JSON.parse(reply.text).results : [];
      this.#list.replaceChildren(...found.map(({ title }, place) => this.#option(title, typed, place)));
      this.#show(found.length > 0);
    }

    #option(text, typed, place) {
      const option = document.createElement("li");
      const added = document.createElement("b");
      const known = text.startsWith(typed.toLowerCase()) ? typed.length : 0;
      added.textContent = text.slice(known);
      option.append(text.slice(0, known), added);
      option.id = `${this.#list.id}-${place}`;
      option.setAttribute("role", "option");
      return option;
    }

    #press(event) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const places = this.#list.children.length + 1; // the field itself is one
      if (event.isComposing) return;
      if (step && this.#list.hidden) this.#ask();
      else if (step) this.#activate(((this.#active + 1 + step + places) % places) - 1);
      else if (event.key === "Enter" && this.#active >= 0) this.#choose(this.#list.children[this.#active]);
      else if (event.key === "Escape" && !this.#list.hidden) this.#close();
      else return;
      event.preventDefault();
    }

    #activate(place) {
      this.#active = place;
      [...this.#list.children].forEach((option, at) => option.setAttribute("aria-selected", at === place));
      if (place < 0) this.#input.removeAttribute("aria-activedescendant");
      else this.#input.setAttribute("aria-activedescendant", this.#list.children[place].id);
    }

    #choose(option) {
      if (!option) return;
      this.#input.value = option.textContent;
      this.#input.form.requestSubmit();
    }

    #show(shown) {
      this.#list.hidden = !shown;
      this.#input.setAttribute("aria-expanded", shown);
      this.#activate(-1);
    }

    #stop() {
      clearTimeout(this.#timer);
      this.#requests.cancel();
    }

    #close() {
      this.#stop();
      this.#show(false);
    }
  }

  /** Shows fragments that the portal renders. Until one arrives, or if none does, its own children show. */
  class Widget extends HTMLElement {
    #requests = new Latest();
    #styled;
    #content = document.createElement("div");

    filters() {
      return new URLSearchParams(this.getAttribute("filters") ?? "");
    }

    /** The fragment, which is empty if the portal could not be reached; or null if it was overtaken. */
    async fragment(path, given) {
      const parameters = this.filters();
      const lang = this.closest("[lang]")?.lang.slice(0, 2).toLowerCase();
      for (const [name, value] of Object.entries({ ...given, lang, limit: this.getAttribute("limit") })) {
        if (value) parameters.set(name, value);
      }
      this.#styled ??= this.#style();
      const [reply] = await Promise.all([this.#requests.get(path, parameters), this.#styled]);
      if (!reply) return null;
      const template = document.createElement("template");
      template.innerHTML = reply.text.startsWith("<!doctype") ? "" : reply.text;
      const pattern = this.getAttribute("link");
      for (const link of template.content.querySelectorAll("a")) {
        const { tender } = link.dataset;
        const own = pattern && tender && pattern.replace("{id}", () => encodeURIComponent(tender));
        link.href = own || new URL(link.getAttribute("href"), portal);
      }
      return template.content;
    }

    show(fragment) {
      this.#content.replaceChildren(fragment?.firstElementChild ?? document.createElement("slot"));
    }

    #style() {
      const root = this.attachShadow({ mode: "open" });
      root.addEventListener("click", (event) => {
        const id = event.target.closest("[data-tender]")?.dataset.tender;
        const choice = new CustomEvent("tenderlens-select", { detail: { id }, bubbles: true, cancelable: true });
        if (id && !this.dispatchEvent(choice)) event.preventDefault();
      });
      const sheets = ["lists", "widgets"].map((name) => {
        const href = new URL(`static/${name}.css`, portal);
        return Object.assign(document.createElement("link"), { rel: "stylesheet", href });
      });
      this.show(null);
      root.append(...sheets, this.#content);
      return Promise.all(sheets.map((sheet) => new Promise((done) => (sheet.onload = sheet.onerror = done))));
    }
  }

  class Search extends Widget {
    #started = false;

    connectedCallback() {
      if (this.#started) return;
      this.#started = true;
      // Without `defer`, the element is made before its children are.
      if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", () => this.#start());
      else this.#start();
    }

    async #start() {
      const own = this.querySelector("form input[name=q]");
      if (own) return new Completions(own, () => new URLSearchParams(new FormData(own.form)));
      this.show(await this.fragment("widgets/search", {}));
      const input = this.shadowRoot.querySelector("input");
      if (!input) return;
      input.placeholder = this.getAttribute("placeholder") ?? input.placeholder;
      new Completions(input, () => this.filters());
      input.form.addEventListener("submit", (event) => {
        event.preventDefault();
        this.#search(input.value);
      });
    }

    async #search(q) {
      const found = await this.fragment("widgets/search", { q });
      if (!found) return;
      const part = (selector) => this.shadowRoot.querySelector(selector);
      const told = found.querySelector("[role=status]")?.textContent;
      part("[role=status]").textContent = told ?? part("[data-failure]").dataset.failure;
      part("[data-results]").replaceChildren(...(found.querySelector("[data-results]")?.children ?? []));
    }
  }

  class Similar extends Widget {
    static observedAttributes = ["tender", "filters", "limit"];
    #due = false;

    attributeChangedCallback() {
      if (this.#due) return;
      this.#due = true;
      queueMicrotask(async () => {
        this.#due = false;
        const tender = this.getAttribute("tender");
        const found = tender && (await this.fragment("widgets/similar", { tender }));
        if (found) this.show(found);
      });
    }
  }

  customElements.define("tenderlens-search", Search);
  customElements.define("tenderlens-similar", Similar);
})();
