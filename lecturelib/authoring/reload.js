// Reload the page when it has been built again, and show the errors of a failed build.
(async () => {
  const loaded = document.currentScript.dataset.version;
  const notice = document.createElement("pre");
  notice.id = "ll-build-status";
  notice.style.cssText = `position: fixed; right: 0; bottom: 0; z-index: 9999; margin: 0;
    max-width: 100vw; max-height: 60vh; overflow: auto; padding: 1em; white-space: pre-wrap;
    font: 14px monospace; color: white; background: #333`;
  notice.hidden = true;
  document.body.append(notice);
  for (;;) {
    let text = "The server has stopped.";
    try {
      const status = await (await fetch(`${location.pathname}?build-status`)).json();
      if (status.version !== loaded) return location.reload();
      text = status.isBuilding ? "Building…" : status.error;
    } catch {}
    if (notice.textContent !== text) notice.textContent = text; // or a selection would be lost
    notice.hidden = !text;
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
})();
