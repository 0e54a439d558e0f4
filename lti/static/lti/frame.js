// Canvas's frame starts short. A steady height keeps our own scrolling panes working, as one that followed the page would not.

const CANVAS_CHROME = 260;
if (window.parent !== window) {
  const height = Math.max(600, screen.availHeight - CANVAS_CHROME);
  window.parent.postMessage({ subject: "lti.frameResize", height }, "*");
}
