// Keeps a page's [data-region] parts current. The socket only says that there is a newer revision.

const root = document.querySelector("[data-socket]");
const SYNC_MS = 15000;
let shown = Number(root.dataset.revision);
let wanted = shown;
let refreshing = false;
let pressed = false;

function swap(region, fresh) {
  // A region keeps what is being typed into it for as long as it is about the same thing.
  if (fresh.dataset.about && fresh.dataset.about === region.dataset.about) return;
  if (fresh.isEqualNode(region)) return;
  const focused = region.contains(document.activeElement) && document.activeElement.id;
  region.replaceWith(fresh);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function refresh() {
  if (refreshing || shown >= wanted) return;
  refreshing = true;
  const began = performance.now();
  let pause;
  try {
    const response = await fetch(location.href, { headers: { "X-Live-Refresh": "1" } });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.querySelector("[data-socket]");
    if (!fresh) throw new Error("The page is no longer there.");
    // Replacing a button between press and release would swallow the click.
    while (pressed) await new Promise((resume) => setTimeout(resume, 50));
    for (const region of root.querySelectorAll("[data-region]")) {
      const replacement = fresh.querySelector(`[data-region="${region.dataset.region}"]`);
      if (replacement) swap(region, replacement);
    }
    shown = root.dataset.revision = Number(fresh.dataset.revision);
    // In a stream of changes, one page takes only part of the server's time.
    pause = Math.max(performance.now() - began, root.dataset.pace ?? 0);
  } catch {
    pause = 3000;
  }
  setTimeout(() => {
    refreshing = false;
    refresh();
  }, pause);
}

function showConnection(isOpen) {
  root.dataset.connected = isOpen;
  root.querySelector("[data-offline]").hidden = isOpen;
}

function connect(attempt) {
  const path = document.documentElement.dataset.root + root.dataset.socket.slice(1);
  const socket = new WebSocket(location.origin.replace(/^http/, "ws") + path);
  let answered = true;
  let sync;
  const retry = () => {
    socket.onclose = socket.onmessage = null;
    socket.close();
    clearInterval(sync);
    showConnection(false);
    setTimeout(connect, Math.min(5000, 250 * 2 ** attempt) * (0.5 + Math.random()), attempt + 1);
  };
  socket.onopen = () => {
    attempt = 0;
    showConnection(true);
    sync = setInterval(() => {
      if (!answered) return retry();
      answered = false;
      socket.send("sync");
    }, SYNC_MS);
  };
  socket.onclose = retry;
  socket.onmessage = ({ data }) => {
    answered = true;
    const message = JSON.parse(data);
    if (message.type === "progress") {
      const bar = root.querySelector(`progress[data-job="${message.job}-${message.subject}"]`);
      if (bar) bar.value = message.done;
    } else {
      wanted = Math.max(wanted, message.revision);
      refresh();
    }
  };
}

document.addEventListener("pointerdown", (event) => (pressed = !!event.target.closest("button, a")));
for (const name of ["pointerup", "pointercancel", "contextmenu"]) {
  document.addEventListener(name, () => setTimeout(() => (pressed = false)));
}
connect(0);
