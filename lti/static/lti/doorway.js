// The pages between an LMS and a visit: platform storage, the deep linking reply, and closing a registration.

const PATIENCE_MS = 2500;

function ask(frame, origin, message) {
  return new Promise((resolve, reject) => {
    const id = crypto.randomUUID();
    setTimeout(reject, PATIENCE_MS);
    window.addEventListener("message", ({ data, origin: from, source }) => {
      const isReply = data?.message_id === id && data.subject === `${message.subject}.response`;
      if (!isReply || from !== origin || source !== frame) return;
      if (data.error) reject();
      else resolve(data.value);
    });
    frame.postMessage({ ...message, message_id: id }, origin);
  });
}

async function useStorage(note) {
  const { storage, origin, key, value, next } = note.dataset;
  try {
    // The named frame may be missing, and Canvas's mobile apps never answer.
    const frame = storage === "_parent" ? window.parent : window.parent.frames[storage];
    if (value) {
      await ask(frame, origin, { subject: "lti.put_data", key, value });
      location.replace(next);
    } else {
      const form = document.querySelector("form");
      form.elements.secret.value = await ask(frame, origin, { subject: "lti.get_data", key });
      form.submit();
    }
  } catch {
    note.hidden = true;
    document.querySelector("[data-otherwise]").hidden = false;
  }
}

const note = document.querySelector("[data-storage]");
if (note) useStorage(note);

document.querySelector("[data-send]")?.submit();

document.querySelector("[data-close]")?.addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
