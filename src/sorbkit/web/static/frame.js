// A report is shown as the very file that can be downloaded, at its full height.
for (const frame of document.querySelectorAll("iframe")) {
  const follow = () => {
    const { body } = frame.contentDocument;
    body?.querySelector("main")?.style.setProperty("max-width", "none");
    if (body) new ResizeObserver(() => { frame.style.height = `${body.offsetHeight + 4}px`; }).observe(body);
  };
  frame.addEventListener("load", follow);
  follow();
}
