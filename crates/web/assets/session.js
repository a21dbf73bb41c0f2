// Redirects a signed-in browser from a plain address such as /today to the same page under its session's path, the only
// place where it sends the session's cookie. The path is kept in localStorage, which no other port can read.
"use strict";

try {
  const { folder, viewer } = document.currentScript.dataset;
  const path = location.pathname.slice(location.pathname.startsWith(`${folder}/`) || location.pathname === folder ? folder.length : 0);
  const [, session = "", page] = path.match(/^(\/session\/[0-9a-f]{24})?\/*(.*)$/);
  const under = (session) => `${location.origin}${folder}${session}/${page}${location.search}${location.hash}`;
  const item = `session of ${folder}/`;
  const known = localStorage.getItem(item);
  if (viewer === "member") {
    if (session) localStorage.setItem(item, session);
  } else if (known && known !== session) {
    document.documentElement.hidden = true;
    location.replace(under(known));
  } else if (viewer === "visitor" && session) {
    localStorage.removeItem(item);
    history.replaceState(null, "", under(""));
  }
} catch (error) {
  // If the browser blocks local storage, addresses under the session's path still work.
  if (error.name !== "SecurityError") throw error;
}
