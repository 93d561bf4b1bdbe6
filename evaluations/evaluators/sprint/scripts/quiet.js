// Resolves when the page has stopped changing, or after `most` milliseconds of one that never does.
(most) => new Promise((resolve) => {
  const end = performance.now() + most;
  let changed = performance.now();
  const observer = new MutationObserver(() => { changed = performance.now(); });
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  const moving = (animation) => animation.playState === "running" && animation.effect?.getComputedTiming().endTime <= most;
  const look = () => {
    const now = performance.now();
    const busy = document.readyState === "loading" || now - changed < 30 || document.getAnimations().some(moving);
    if (busy && now < end) return setTimeout(look, 10);
    observer.disconnect();
    resolve();
  };
  setTimeout(look, 30);
})
