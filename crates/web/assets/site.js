// Keyboard shortcuts, and the reader's place and unsent choices on arrival at a page. Every page works without this file.
"use strict";

// The entries of the page's lists, between which `j` and `k` move.
function entries() {
  return [...document.querySelectorAll(".links > li:has(a.title[href]), .saves > li, #inbox li, .undoable > li, .bookmarks > li, #more:has(button)")];
}

// Focuses an entry's link, or its button if it has no link.
function focusEntry(entry, options) {
  (entry?.querySelector("a.title[href]") ?? entry?.querySelector("button") ?? entry?.querySelector("a[href]"))?.focus(options);
}

// Notes in the history which entry was in use, because a page that is loaded again keeps only its scroll position.
function rememberPlace(element) {
  const index = entries().findIndex((entry) => entry.contains(element));
  history.replaceState(index < 0 ? null : { index, id: entries()[index].id }, "");
}

function restorePlace() {
  const target = document.querySelector(":target");
  const mistake = document.querySelector("[aria-invalid], main > .failed");
  const all = entries();
  const { id, index } = history.state ?? {};
  if (mistake) {
    mistake.scrollIntoView({ block: "center" });
    mistake.focus();
  } else if (history.state) {
    // Of the day's links, which have ids, those that were dismissed are gone now, so the others may have moved.
    focusEntry(id ? document.getElementById(id) : (all[index] ?? all.at(-1)), { preventScroll: !id });
  } else if (target) {
    const entry = all.find((entry) => target.contains(entry));
    if (entry && target.id !== "main") focusEntry(entry, { preventScroll: target.id === "list" });
    else target.focus({ preventScroll: target.id !== "done" });
  }
}

// On a slow connection, the reader may go on typing and choosing after sending a form. That is kept for the next page.
let lateInput = null;
document.addEventListener("submit", () => (lateInput = {}));
addEventListener("pagehide", () => sessionStorage.setItem("late input", JSON.stringify([location.pathname, lateInput])));

function restoreLateInput() {
  const [path, values] = JSON.parse(sessionStorage.getItem("late input")) ?? [];
  sessionStorage.removeItem("late input");
  for (const [name, value] of Object.entries((path === location.pathname && values) || {})) {
    const field = document.querySelector(`[name="${name}"]:not([type=hidden], button)`);
    if (field) setField(field, value).focus();
  }
}

function setField(field, value) {
  if (field.value !== value) field.value = value;
  field.dataset.changed = "";
  if (lateInput) lateInput[field.name] = value;
  return field;
}

for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.matches("[type=file], [type=password], [type=checkbox], [type=radio]")) return;
    setField(target, target.value);
    if (target.dataset.ranker) setField(target.form.elements.ranker, target.dataset.ranker);
  });
}

addEventListener("pageshow", ({ persisted }) => {
  lateInput = null;
  // After Back, the controls still show the choices that led away from this page, and not those of its list.
  if (persisted) return document.querySelectorAll("form[autocomplete=off]").forEach((form) => form.reset());
  // The browser first moves to the address's fragment. The reader may also have started to use the page already.
  setTimeout(() => {
    if (document.activeElement.matches("body, :target, [autofocus]")) restorePlace();
    if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") restoreLateInput();
  });
});

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href]");
  if (link) rememberPlace(link);
  // Turning the page also applies choices that were not sent yet, or whose page has not arrived.
  if (!link?.matches(".pager [rel]")) return;
  const address = new URL(link.href);
  for (const { name, value } of document.querySelectorAll("main form[action*='#'] [data-changed]")) address.searchParams.set(name, value);
  link.href = address;
});

// Moves to the next or the previous entry, and past the end of a list to its next page.
function move(from, step) {
  const all = entries();
  const current = all.findIndex((entry) => entry.contains(from));
  const pager = document.querySelector(".pager [rel=next][href$='#list']");
  const isLastOfList = pager && all[current] === all.findLast((entry) => entry.closest("#list"));
  if (current < 0) focusEntry(all.find((entry) => entry.getBoundingClientRect().top >= 0) ?? all.at(-1));
  else if (step > 0 && isLastOfList) pager.click();
  else focusEntry(all[current + step]);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isOnLink = target.matches(".title");
  if (target.id === "q" && (key === "ArrowDown" || key === "Escape")) {
    event.preventDefault();
    target.blur();
    if (key === "ArrowDown") move(document.body, 1);
  } else if (target.matches("select, textarea, input:not([type=range], [type=file])")) {
    return;
  } else if (key === "/") {
    event.preventDefault();
    document.getElementById("q").select();
  } else if (key === "j" || key === "k" || (isOnLink && (key === "ArrowDown" || key === "ArrowUp"))) {
    event.preventDefault();
    move(target, key === "j" || key === "ArrowDown" ? 1 : -1);
  } else if (event.repeat) {
    return;
  } else if (key === "n" || key === "p") {
    document.querySelector(`.pager [rel=${key === "n" ? "next" : "prev"}]`)?.click();
  } else {
    const controls = target.closest("#inbox li, .links > li")?.querySelectorAll("[aria-keyshortcuts]") ?? [];
    [...controls].find((control) => control.ariaKeyShortcuts === key && !control.closest("[hidden]"))?.click();
  }
});
