// What scripts add to the portal's pages, all of which work without them.

const REFRESH = 2000; // milliseconds

async function pageAt(address, options) {
  const response = await fetch(address, options);
  return [new DOMParser().parseFromString(await response.text(), "text/html"), response.ok];
}

// A form with `data-swap` is sent in place, so that the reader keeps their position in a list.
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  const part = document.getElementById(form.dataset.swap);
  if (!part) return;
  event.preventDefault();
  if (part.ariaBusy) return;
  part.ariaBusy = "true";
  const controls = (within) => [...within.querySelectorAll("a, button, input:not([type=hidden])")];
  const focused = controls(part).indexOf(document.activeElement);
  try {
    const body = new URLSearchParams(new FormData(form, submitter));
    const headers = { "X-Requested-With": "fetch" };
    const [page, ok] = await pageAt(form.getAttribute("action"), { method: "POST", body, headers });
    const fresh = ok && page.getElementById(part.id);
    // A proxy's error page has no `main`, so this throws.
    if (!fresh) return document.querySelector("main").replaceWith(document.adoptNode(page.querySelector("main")));
    part.replaceWith(fresh);
    (controls(fresh)[focused] ?? controls(fresh).at(-1))?.focus({ preventScroll: true });
    document.getElementById("announcer").textContent = submitter?.dataset.done ?? "";
  } catch {
    delete form.dataset.swap; // let the browser send it, and say what is wrong
    form.requestSubmit(submitter);
  }
});

// A page that shows work in progress keeps itself current until the work is done.
async function refresh() {
  if (!document.querySelector("[data-refresh]")) return;
  const main = document.querySelector("main");
  if (!document.hidden && !main.contains(document.activeElement)) {
    const [page, ok] = await pageAt(location).catch(() => []);
    if (ok && !page.querySelector("[data-refresh]")) return location.reload();
    if (ok) main.replaceWith(page.querySelector("main"));
  }
  setTimeout(refresh, REFRESH);
}
setTimeout(refresh, REFRESH);

// Menus close as menus do.
const openMenu = () => document.querySelector(".menu[open]");
document.addEventListener("click", ({ target }) => {
  if (openMenu() && !openMenu().contains(target)) openMenu().open = false;
});
document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || !openMenu()) return;
  openMenu().querySelector("summary").focus();
  openMenu().open = false;
});
document.addEventListener("focusin", ({ target }) => {
  if (target.matches("input[readonly]")) target.select();
});
