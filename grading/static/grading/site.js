// Small conveniences on every page. Each page works without them.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const reach = window.parent === window ? "samesite=lax" : "samesite=none; secure; partitioned";
document.cookie = `time_zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; ${reach}`;

const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.clientWidth) / 2;

document.addEventListener("submit", (event) => {
  const form = event.target;
  const busy = form.querySelector("[data-busy]");
  // A second click must not send a long job twice.
  if (busy?.hidden === false || (form.dataset.confirm && !window.confirm(form.dataset.confirm))) event.preventDefault();
  else if (busy) busy.hidden = false;
});

window.addEventListener("pageshow", () => {
  for (const busy of document.querySelectorAll("[data-busy]")) busy.hidden = true;
});

document.addEventListener("focusin", (event) => {
  if (event.target.matches("input[readonly]")) event.target.select();
});
