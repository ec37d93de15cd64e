/** Wraps `action`, so that a call while the mouse button is down takes place when it is let go. */
export function afterClick(action: () => void): () => void {
  let isDown = false;
  let isDue = false;
  const release = (): void => {
    isDown = false;
    if (isDue) action();
    isDue = false;
  };
  document.addEventListener("mousedown", ({ button, target }) => {
    // A menu keeps the release to itself.
    isDown = button === 0 && !(target instanceof HTMLSelectElement);
  });
  for (const type of ["mouseup", "dragend", "keydown"]) document.addEventListener(type, release);
  return (): void => {
    if (isDown) isDue = true;
    else action();
  };
}
