// Progressive enhancement: live forms, uploads by drag and drop, and keyboard shortcuts. Every page works without it.
"use strict";

let pending;

function request(form, submitter) {
  const address = new URL(form.action);
  const fields = [...new FormData(form, submitter)].filter(([, value]) => value !== "");
  if (form.method === "post") return new Request(address, { method: "POST", body: new URLSearchParams(fields) });
  const isNamed = address.pathname.slice(document.querySelector(".brand").pathname.length).includes("/");
  address.search = new URLSearchParams(fields.filter(([key]) => key !== "name" || !isNamed));
  return new Request(address);
}

async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Replaces a section with its new version. Keeps the focus, and keeps the element with the id `entry` in place on screen.
function swap(fresh, entry) {
  const section = document.getElementById(fresh.id);
  // DOMParser parses with scripting disabled, so the contents of <noscript> would become visible.
  fresh.querySelectorAll("noscript").forEach((fallback) => fallback.remove());
  const known = new Set([...section.querySelectorAll("li[id]")].map((item) => item.id));
  const focused = document.activeElement.closest("[id]")?.id;
  const top = document.getElementById(entry)?.getBoundingClientRect().top;
  section.replaceWith(fresh);
  const added = entry ? null : [...fresh.querySelectorAll("li[id]")].find((item) => !known.has(item.id));
  focus(added ?? document.getElementById(focused), { preventScroll: true });
  if (top !== undefined && document.getElementById(entry)) scrollBy(0, document.getElementById(entry).getBoundingClientRect().top - top);
}

// Submits a read-only form and replaces its section with the response. A new request cancels the previous one.
async function refresh(form, submitter) {
  const section = document.getElementById(form.dataset.live);
  const asked = request(form, submitter);
  section.ariaBusy = "true";
  pending?.abort();
  pending = new AbortController();
  try {
    const page = await parse(await fetch(asked, { signal: pending.signal }));
    const fresh = page.getElementById(section.id);
    if (!fresh) return document.querySelector("main").replaceWith(page.querySelector("main"));
    swap(fresh);
    if (submitter?.name === "page") fresh.scrollIntoView();
    if (asked.method === "GET") history.replaceState(null, "", asked.url);
  } catch (error) {
    if (error.name === "AbortError") return;
    delete form.dataset.live;
    form.requestSubmit(submitter);
  }
}

// Focuses an element. For a list item, that means its link, or its undo button if the item was dismissed.
function focus(element, options) {
  (element?.matches("li, #more") ? element.querySelector(".title, button") : element)?.focus(options);
}

// Checks the size first: the server refuses a large file mid-upload, which browsers report as a broken connection.
function upload(input) {
  const most = Number(input.dataset.mostBytes);
  const isTooLarge = input.files[0]?.size > most;
  input.setCustomValidity(isTooLarge ? `The limit is ${most / 2 ** 20} MiB. Zip the file and try again.` : "");
  input.form.requestSubmit();
}

document.addEventListener("change", ({ target }) => {
  if (target.type === "file") upload(target);
  else if (target.form?.dataset.live && target.isConnected) refresh(target.form);
});

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.live) return;
  event.preventDefault();
  refresh(event.target, event.submitter);
});

// After Back, the form still holds its file, so choosing the same file again would fire no change event.
addEventListener("pageshow", () => document.getElementById("export")?.form.reset());

// A file may be dropped anywhere on a page that has the upload form.
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    const input = document.getElementById("export");
    if (!input || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    input.form.classList.toggle("over", type === "dragover");
    if (type === "drop") {
      input.files = event.dataTransfer.files;
      upload(input);
    }
  });
}

// Moves to the next or the previous entry, and past the end of a list to its next page.
function move(from, step) {
  const items = [...document.querySelectorAll(".links > li:has(a.title[href]), #inbox li, #more:has(button)")];
  const current = items.findIndex((item) => item.contains(from));
  if (items[current + step] || from.closest("#inbox")) focus(items[current + step]);
  else if (current >= 0 && step > 0) turn("next");
}

function turn(rel) {
  const link = document.querySelector(`.pager [rel=${rel}]`);
  if (link) sessionStorage.setItem("turned", "yes");
  link?.click();
}

// After paging with the keyboard, focus the first link of the new page.
if (sessionStorage.getItem("turned")) {
  sessionStorage.removeItem("turned");
  move(document.body, 1);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isOnLink = target.matches(".title");
  if (target.id === "q" && (key === "ArrowDown" || key === "Escape")) {
    event.preventDefault();
    target.blur();
    if (key === "ArrowDown") move(document.body, 1);
  } else if (target.matches("select, input:not([type=range], [type=file])")) {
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
    turn(key === "n" ? "next" : "prev");
  } else {
    const controls = target.closest("#inbox li, .links > li")?.querySelectorAll("[aria-keyshortcuts]") ?? [];
    [...controls].find((control) => control.ariaKeyShortcuts === key)?.click();
  }
});
