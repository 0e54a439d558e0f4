// Saves a review as it is written. Until the server has it, a copy stays in this browser.

const form = document.querySelector("[data-draft]");
const status = form.querySelector("[data-saved]");
const version = form.elements.version;
// Without the root, which differs in each launch from an LMS.
const storageKey = `secondmark ${form.dataset.draft.replace(document.documentElement.dataset.root, "/")}`;
const PAUSE_MS = 800;
const RETRY_MS = 5000;
let timer;
let saving = Promise.resolve();
let serverVersion;

const answers = () => [...new FormData(form)].filter(([name]) => /^(score|comment|rubric_version)/.test(name));

function storage() {
  try {
    return localStorage;
  } catch {
    // A frame on another site may be denied local storage.
    return { getItem: () => null, setItem() {}, removeItem() {} };
  }
}

function stash() {
  storage().setItem(storageKey, JSON.stringify({ version: version.value, answers: answers() }));
}

function showProblem(name) {
  for (const notice of form.querySelectorAll("[data-problem]")) notice.hidden = notice.dataset.problem !== name;
  if (name) status.textContent = "Not saved";
}

async function send() {
  const sent = JSON.stringify(answers());
  try {
    const response = await fetch(form.dataset.draft, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    if (response.redirected || response.status === 403) return showProblem("signed-out");
    const reply = await response.json();
    if (response.status === 409) {
      serverVersion = reply.version;
      return showProblem("conflict");
    }
    if (!response.ok) return (status.textContent = reply.detail);
    version.value = reply.version;
    showProblem(null);
    if (sent !== JSON.stringify(answers())) return stash();
    storage().removeItem(storageKey);
    status.textContent = "Draft saved";
  } catch {
    status.textContent = "Not saved yet. Trying again.";
    saveIn(RETRY_MS);
  }
}

function saveIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(() => (saving = saving.then(send)), milliseconds);
}

function restore() {
  const kept = JSON.parse(storage().getItem(storageKey));
  if (!kept) return;
  if (JSON.stringify(kept.answers) === JSON.stringify(answers())) return storage().removeItem(storageKey);
  for (const [name, value] of kept.answers) if (form.elements[name]) form.elements[name].value = value;
  // With its own version, a copy older than the server's comes up as a conflict.
  version.value = kept.version;
  saveIn(0);
}

form.addEventListener("input", () => {
  stash();
  status.textContent = "Saving";
  saveIn(PAUSE_MS);
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  clearTimeout(timer);
  await (saving = saving.then(send));
  if (!form.querySelector("[data-problem]:not([hidden])")) form.submit();
});

form.querySelector("[data-keep]").addEventListener("click", () => {
  version.value = serverVersion;
  saveIn(0);
});

form.querySelector("[data-discard]").addEventListener("click", () => {
  storage().removeItem(storageKey);
  location.replace(location.pathname);
});

restore();
