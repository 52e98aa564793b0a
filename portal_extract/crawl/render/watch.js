// Runs before the page's own scripts, to note what its markup will not show.
(() => {
  const shadowRoots = new WeakMap();
  const editedSheets = new WeakSet();
  const nextFrame = requestAnimationFrame.bind(window); // the real one: the page's clock is replaced after this

  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadowRoots.set(this, root);
    return root;
  };

  for (const name of ["insertRule", "addRule"]) {
    const edit = CSSStyleSheet.prototype[name];
    CSSStyleSheet.prototype[name] = function (...parts) {
      editedSheets.add(this);
      return edit.apply(this, parts);
    };
  }

  const frame = () => new Promise(nextFrame);

  // Scrolls down one screen, so that what loads on sight is loaded. Says whether there was more to see.
  async function scrollOn() {
    const before = scrollY;
    scrollBy({ top: innerHeight, behavior: "instant" });
    await frame();
    return scrollY > before;
  }

  // It differs from one page of a list to the next.
  const listState = () => `${document.body.innerText} ${[...document.links]}`;

  const value = { shadowRoots, editedSheets, frame, scrollOn, listState };
  Object.defineProperty(window, "__portalExtract", { value });
})();
