// Sends the actions of /today one at a time, and marks each link whose action is pending or has failed.
// It uses parse() and swap() of site.js. Without this file the forms are sent in the ordinary way.
"use strict";

const PENDING = { save: "Saving…", dismiss: "Dismissing…", mute: "Muting…", more: "Looking for more…" };
const NO_ANSWER = "The server did not answer, so this may not be stored. Try again.";

// The actions that the server has not confirmed, oldest first. Each has its address, its fields, and `place`, the id of
// its element. They are kept in sessionStorage and sent again on return to the page, which is safe as they are idempotent.
const actions = document.getElementById("inbox") ? JSON.parse(sessionStorage.getItem("actions") ?? "[]") : [];
// Error messages, keyed by `place`.
const failures = new Map();

function send({ address, fields }, headers = {}) {
  return fetch(address, { method: "POST", body: new URLSearchParams(fields), headers, keepalive: true });
}

function showProgress() {
  sessionStorage.setItem("actions", JSON.stringify(actions));
  document.querySelectorAll("#inbox :is(.pending, .failed)").forEach((note) => note.remove());
  document.querySelectorAll("#inbox [aria-disabled]").forEach((button) => button.removeAttribute("aria-disabled"));
  const note = (place, className, role, textContent) => {
    // The link may no longer be in the list, for example because its site was muted.
    const parent = document.getElementById(place) ?? document.getElementById("more");
    parent.append(Object.assign(document.createElement("p"), { className, role, textContent }));
  };
  for (const { place, fields } of actions) {
    note(place, "pending", "status", PENDING[new URLSearchParams(fields).get("do") ?? "more"] ?? "Undoing…");
    document.getElementById(place)?.querySelectorAll("button").forEach((button) => (button.ariaDisabled = "true"));
  }
  for (const [place, message] of failures) note(place, "failed", "alert", message);
}

// Replacing a button between its press and its release would swallow the click.
let released = Promise.resolve();
document.addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 2000);
  });
});

// Sends an action, and returns an error message if it failed. The server answers with a redirect once the action is stored.
async function perform(action) {
  const response = await send(action);
  const page = await parse(response);
  const fresh = page.getElementById("inbox");
  await released;
  if (fresh) return swap(fresh, action.place === "more" ? null : action.place);
  if (response.redirected) return "This is stored, but the list could not be loaded. Reload the page.";
  const reason = page.querySelector(".notice p")?.textContent;
  return reason ? `Not stored. ${reason}` : NO_ANSWER;
}

async function performAll() {
  while (actions.length > 0) {
    showProgress();
    const failure = await perform(actions[0]).catch(() => NO_ANSWER);
    // Leaving the page also aborts the request. Pause, so that in that case the action is still queued when the page unloads.
    if (failure === NO_ANSWER) await new Promise((resolve) => setTimeout(resolve, 500));
    const { place } = actions.shift();
    if (failure) failures.set(place, failure);
  }
  showProgress();
}

// Sends all queued actions before the page is left. The server queues them until the store is free. It is asked to
// respond at once, because a few open requests would use up the connections that the next page needs.
function handOver() {
  actions.slice(1).forEach((action) => send(action, { Prefer: "respond-async" }).catch(() => {}));
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  // Any other form leaves the page, and may end the session before the page is hidden.
  if (!form.closest("#inbox")) return handOver();
  event.preventDefault();
  const place = form.closest("[id]").id;
  if (actions.some((action) => action.place === place)) return;
  failures.delete(place);
  actions.push({ place, address: form.action, fields: String(new URLSearchParams(new FormData(form, event.submitter))) });
  if (actions.length === 1) performAll();
  else showProgress();
});

addEventListener("pagehide", handOver);
if (actions.length > 0) performAll();
