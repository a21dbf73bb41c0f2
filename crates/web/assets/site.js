// Comforts only: every page works without this file.
"use strict";

let pending;

// Swaps the form's section for that of the page it leads to, which keeps the scroll position and the focus.
async function refresh(form) {
  const address = new URL(form.action);
  const fields = [...new FormData(form)].filter(([, value]) => value !== "");
  const isNamed = address.pathname.split("/").length > 2;
  address.search = new URLSearchParams(fields.filter(([key]) => key !== "name" || !isNamed));
  const section = document.getElementById(form.dataset.live);
  section.ariaBusy = "true";
  pending?.abort();
  pending = new AbortController();
  try {
    const response = await fetch(address, { signal: pending.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById(section.id);
    // A parsed page has no scripts running, so it shows the buttons that are meant for a browser without them.
    fresh.querySelectorAll("noscript").forEach((fallback) => fallback.remove());
    const focused = document.activeElement.id;
    section.replaceWith(fresh);
    document.getElementById(focused)?.focus({ preventScroll: true });
    history.replaceState(null, "", address);
  } catch (error) {
    if (error.name !== "AbortError") location.assign(address);
  }
}

// The server would refuse a large file before it has all arrived, which browsers show as a broken connection.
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
  refresh(event.target);
});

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

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("select, input:not([type=range], [type=file])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    document.getElementById("q").select();
  } else if (event.key === "j" || event.key === "k") {
    const titles = [...document.querySelectorAll("a.title")];
    const current = titles.indexOf(event.target.closest(".links li")?.querySelector(".title"));
    titles[current + (event.key === "j" ? 1 : -1)]?.focus();
  }
});
