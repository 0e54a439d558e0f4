// Text that was sent after a login had expired comes back once the same person has signed in again.

const KEY = "secondmark unsent";
const user = document.body.dataset.user;
const kept = JSON.parse(sessionStorage.getItem(KEY));

if (user) {
  sessionStorage.removeItem(KEY);
  if (kept?.wasSignedOut && kept.user === user && kept.path === location.pathname) {
    for (const [id, text] of kept.texts) {
      const field = document.getElementById(id);
      if (!field) continue;
      field.value = text;
      field.closest("details")?.setAttribute("open", "");
      field.insertAdjacentHTML("beforebegin", '<p class="notice warning">You had been signed out. Send this again.</p>');
    }
  }
  document.addEventListener("submit", ({ target }) => {
    // A review keeps its own draft.
    if (target.dataset.draft) return;
    const texts = [...target.querySelectorAll("textarea")].filter((field) => field.value).map((field) => [field.id, field.value]);
    sessionStorage.setItem(KEY, JSON.stringify({ user, path: location.pathname, texts }));
  });
} else if (kept) {
  sessionStorage.setItem(KEY, JSON.stringify({ ...kept, wasSignedOut: true }));
}
