// Clicks the control that shows more of a list: "Load more" if `more` is set, else a pager's "Next".
// Gives the state of the page before the click, or nothing if there is no such control.
(more) => {
  const MORE = /^(?:load more|more results|charger plus|plus de résultats|تحميل المزيد|بارگذاری بیشتر)$/i;
  const NEXT = /^[^\p{L}\p{N}]*(?:(?:go to )?next(?: page)?|(?:page )?suivante?|(?:الصفحة )?التالي(?:ة)?|(?:صفحه )?بعدی?)[^\p{L}\p{N}]*$/iu;
  const NEXT_CLASS = /(?<![a-z])next(?![a-z])/i;
  const PAGER = /pager|paging|paginat/i;
  const NO_LIST = /carousel|slide|swiper|slick|owl-|wizard|stepper|calendar|datepicker|gallery|lightbox|\bfc-/i;
  const OFF = ":disabled,[aria-disabled=true],.disabled,[class*=-disabled],[class*=_disabled]";
  const ROWS = "tbody>tr,[role=row],li:has(a[href]),article,[class*=card]";
  const NEAR = 5; // elements above the control, within which its list must stand

  function around(element) {
    const found = [];
    for (let each = element; each && each !== document.body && found.length <= NEAR; each = each.parentElement) {
      found.push(each);
    }
    return found;
  }

  // A link with an address is followed by the crawl, and a form is never sent.
  function onlyRunsScript(element) {
    const href = element.closest("a[href]")?.getAttribute("href") ?? "#";
    const submits = element.form && element.type !== "button";
    const posts = /postback|submit/i.test(`${href} ${element.getAttribute("onclick")}`);
    return /^\s*(#(?![/!].)|javascript:|$)/i.test(href) && !submits && !posts;
  }

  function isWanted(element) {
    const labels = [element.textContent, element.value, element.ariaLabel, element.title];
    const says = (pattern) => labels.some((label) => pattern.test(`${label ?? ""}`.trim().replace(/\s+/g, " ")));
    const classes = `${element.getAttribute("class")} ${element.parentElement.getAttribute("class")}`;
    if (more ? !says(MORE) : !says(NEXT) && !NEXT_CLASS.test(classes)) return false;
    const names = around(element).map((each) => `${each.localName} ${each.id} ${each.getAttribute("class")}`).join();
    if (NO_LIST.test(names) || element.matches(OFF) || element.parentElement.matches(OFF)) return false;
    const standsByRows = says(NEXT) && around(element).at(-1).querySelectorAll(ROWS).length > 1;
    return (more || PAGER.test(names) || standsByRows) && onlyRunsScript(element) && element.checkVisibility();
  }

  // With several lists, each is turned to its end before the next. One that a click did not move has ended.
  const ended = (window.__portalExtract.endedPagers ??= new Set());
  const state = window.__portalExtract.listState;
  const last = window.__portalExtract.lastPager;
  if (last && last.state === state()) ended.add(last.name);
  const controls = [...(document.body?.querySelectorAll("a,button,[role=button],input[type=button]") ?? [])];
  const nameOf = (element) => `${more} ${around(element).map((each) => each.localName + each.id).join()}`;
  const control = controls.find((each) => isWanted(each) && !ended.has(nameOf(each)));
  window.__portalExtract.lastPager = control && { name: nameOf(control), state: state() };
  control?.click();
  return window.__portalExtract.lastPager?.state;
};
