// The page as markup that looks the same with scripts off. `url` is the address that it will be stored under.
(url) => {
  const { shadowRoots, editedSheets } = window.__portalExtract;
  const MARK = "data-portal-extract";

  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const shadow = element.shadowRoot ?? shadowRoots.get(element);
      if (shadow) roots.push(shadow);
    }
  }
  const all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);

  function styleOf(sheet) {
    const style = document.createElement("style");
    if (sheet.media.length) style.media = sheet.media.mediaText;
    style.textContent = [...sheet.cssRules].map((rule) => rule.cssText.replaceAll("</", "<\\/")).join("\n");
    return style;
  }

  // Rules that scripts add, change or switch off are in no element's text.
  function writeOutSheets() {
    for (const root of roots) {
      for (const sheet of [...root.styleSheets]) {
        const owner = sheet.ownerNode;
        if (sheet.disabled) owner.remove();
        else if (!sheet.href || sheet.href.startsWith("blob:")) owner.replaceWith(styleOf(sheet));
        else if (editedSheets.has(sheet)) owner.after(styleOf(sheet));
      }
      const adopted = root.adoptedStyleSheets.filter((sheet) => !sheet.disabled);
      (root.body ?? root).append(...adopted.map(styleOf));
    }
  }

  function writeOutState() {
    for (const box of all("input[type=checkbox], input[type=radio]")) box.toggleAttribute("checked", box.checked);
    for (const option of all("option")) option.toggleAttribute("selected", option.selected);
  }

  // A router may have changed the address that links are relative to.
  function writeOutBase() {
    const href = document.baseURI.split("#")[0];
    if (href !== url) document.head?.prepend(Object.assign(document.createElement("base"), { href }));
  }

  const isHidden = (element) => {
    const style = getComputedStyle(element);
    return style.display === "none" || style.visibility !== "visible" || style.opacity === "0";
  };

  function placeOf(element) {
    const names = [];
    for (let node = element; node; node = node.parentElement) {
      if (node.localName !== "tbody") names.push(node.localName);
    }
    return names.join();
  }

  // Scripts can nest what a parser will not, such as a div in a p. Parsed again, the text would escape what hides it.
  function holdHiddenText() {
    const hidden = [...document.querySelectorAll("body *:not(script, style, template)")].filter(
      (element) => isHidden(element) && !isHidden(element.parentElement) && element.textContent.trim(),
    );
    if (!hidden.length) return;
    hidden.forEach((element, index) => element.setAttribute(MARK, index));
    const parsed = new DOMParser().parseFromString(doctype + document.documentElement.outerHTML, "text/html");
    const twins = new Map([...parsed.querySelectorAll(`[${MARK}]`)].map((twin) => [+twin.getAttribute(MARK), twin]));
    const letters = (element) => element.textContent.replace(/\s+/g, "");
    hidden.forEach((element, index) => {
      element.removeAttribute(MARK);
      const twin = twins.get(index);
      if (twin && letters(twin) === letters(element) && placeOf(twin) === placeOf(element)) return;
      const holder = document.createElement("hidden-text");
      for (const attribute of element.attributes) holder.setAttributeNode(attribute.cloneNode());
      holder.style.setProperty("display", "none", "important");
      holder.textContent = element.textContent;
      element.replaceWith(holder);
    });
  }

  const doctype = document.compatMode === "CSS1Compat" ? "<!DOCTYPE html>" : "";
  // With scripts off, the styles and redirects in these would apply.
  for (const noscript of all("noscript")) noscript.remove();
  holdHiddenText();
  writeOutSheets();
  writeOutState();
  writeOutBase();
  const html = document.documentElement;
  const opening = html.cloneNode(false).outerHTML.replace(/<\/html>$/, "");
  return `${doctype}${opening}${html.getHTML({ shadowRoots: roots.slice(1) })}</html>`.toWellFormed();
};
