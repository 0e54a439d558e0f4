// Small conveniences on every page. Each page works without them.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const reach = window.parent === window ? "samesite=lax" : "samesite=none; secure; partitioned";
document.cookie = `time_zone=${encodeURIComponent(zone)}; path=/; max-age=31536000; ${reach}`;

const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.clientWidth) / 2;

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !window.confirm(form.dataset.confirm)) event.preventDefault();
  else form.querySelector("[data-busy]")?.removeAttribute("hidden");
});

document.addEventListener("focusin", (event) => {
  if (event.target.matches("input[readonly]")) event.target.select();
});
