// Sends the forms that change something in the background, so that a failure leaves the page and what was typed as they
// are. After a success it loads the page that the server names. Without this file the browser sends the forms itself.
// It uses rememberPlace() and focusEntry() of site.js.
"use strict";

const PENDING = { save: "Saving…", dismiss: "Dismissing…", mute: "Muting…" };

// The forms that the server has not confirmed, oldest first. They are sent one at a time, which keeps them in order.
const queue = [];

function send({ address, body }, prefer) {
  // A request that outlives its page must be small, so a file is sent without `keepalive`.
  const keepalive = body instanceof URLSearchParams;
  return fetch(address, { method: "POST", body, keepalive, headers: { Accept: "text/html", Prefer: prefer } });
}

// Replaces the note in a form. `kind` is "pending", "failed", or nothing to remove the note.
function note(form, kind, textContent) {
  form.querySelector(".pending, .failed")?.remove();
  form.ariaBusy = kind === "pending" ? "true" : null;
  const role = kind === "failed" ? "alert" : "status";
  if (kind) form.append(Object.assign(document.createElement("p"), { className: kind, role, textContent }));
}

function explain(status) {
  if (!status) return `${navigator.onLine ? "The server did not answer" : "You are offline"}, so this may not be done. Try again.`;
  if (status === 401) return "This was not done, because you are signed out. Open your sign-in address again.";
  if (status === 503) return "This was not done, because the server is busy or unavailable. Try again in a moment.";
  return `The server failed (error ${status}), so this may not be done. Try again.`;
}

// Sends one form. Returns the address to load next, if the page cannot show the result by itself.
async function perform(action) {
  const { form, body } = action;
  const { status, ok, headers } = await send(action, "return=minimal").catch(() => ({}));
  const next = headers?.get("Location");
  if (!next || status === 401 || status >= 500) {
    // Leaving the page also aborts the request. Pause, so that the action is still queued when the page unloads.
    if (!status) await new Promise((resolve) => setTimeout(resolve, 500));
    return note(form, "failed", explain(status));
  }
  const buttons = ok && form.querySelector(`[data-after~=${body.get("do")}]`);
  if (!buttons) return { next, form, ok };
  const hadFocus = form.contains(document.activeElement);
  for (const group of form.querySelectorAll("[data-after]")) group.hidden = group !== buttons;
  form.classList.add("changed");
  if (hadFocus) focusEntry(form.closest("li"), { preventScroll: true });
  note(form);
}

async function performAll() {
  const forms = new Set();
  let result;
  while (queue.length > 0) {
    forms.add(queue[0].form);
    const latest = await perform(queue[0]);
    // The page that shows a mistake must not be skipped for that of a later form.
    if (latest && result?.ok !== false) result = latest;
    queue.shift();
    rememberQueue();
  }
  if (!result) return;
  const { next, form, ok } = result;
  // Loading a page would erase the message of a later failure, and would probably fail as well.
  if (ok && [...forms].some((other) => other.querySelector(".failed"))) return note(form, "pending", "Done. Reload to see it.");
  if (new URL(next, location).pathname !== location.pathname || form.matches(".drop")) return location.assign(next);
  // Reloading keeps the scroll position, and Back does not have to step through the actions.
  history.replaceState(null, "", next);
  if (ok && form.closest(".undoable")) rememberPlace(form);
  location.reload();
}

// The unconfirmed actions on the day's links are sent again on return to the page, which is safe as they are idempotent.
function rememberQueue() {
  const onLinks = queue.filter(({ body }) => body.has("do"));
  sessionStorage.setItem("unconfirmed", JSON.stringify(onLinks.map(({ body }) => `#${body.get("at")} [value=${body.get("do")}]`)));
}

// Sends the queued actions before the page is left, and the server queues them until the store is free. It is asked to
// respond at once, because a few open requests would use up the connections that the next page needs.
function handOver() {
  queue.slice(1).forEach((action) => send(action, "respond-async").catch(() => {}));
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  // Any other form leaves the page, and may end the session before the page is hidden.
  if (!form.matches("main [method=post]")) return handOver();
  event.preventDefault();
  if (form.ariaBusy) return;
  const fields = new FormData(form, submitter);
  queue.push({ form, address: form.action, body: form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields) });
  note(form, "pending", PENDING[fields.get("do")] ?? "Sending…");
  if (queue.length === 1) performAll();
  rememberQueue();
});

addEventListener("pagehide", handOver);

addEventListener("pageshow", ({ persisted }) => {
  // After Back, a form may still be marked as pending. It also holds its file, so choosing that again would do nothing.
  if (persisted && queue.length === 0) document.querySelectorAll("form[aria-busy]").forEach((form) => note(form));
  document.querySelector("form.drop")?.reset();
  if (!document.getElementById("inbox")) return;
  for (const selector of JSON.parse(sessionStorage.getItem("unconfirmed")) ?? []) document.querySelector(selector)?.click();
  rememberQueue();
});

// Checks the size first: the server refuses a large file mid-upload, which browsers report as a broken connection.
function upload(input) {
  const most = Number(input.dataset.mostBytes);
  const isTooLarge = input.files[0]?.size > most;
  input.setCustomValidity(isTooLarge ? `The limit is ${most / 2 ** 20} MiB. Zip the file and try again.` : "");
  input.form.requestSubmit();
  // The upload leaves the page, so what else was chosen there is sent after it.
  if (!isTooLarge) document.querySelector("form.with-export[data-edited]")?.requestSubmit();
}

document.addEventListener("input", ({ target }) => target.form?.toggleAttribute("data-edited", true));

document.addEventListener("change", ({ target }) => target.id === "export" && upload(target));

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
