// Layout faults, each as [kind, the element, a sentence].
() => {
  const root = document.documentElement, faults = [];
  if (!document.body) return faults;
  const styles = new Map();
  const css = (e) => styles.get(e) ?? styles.set(e, getComputedStyle(e)).get(e);
  const tag = (e) => e.localName + (e.id ? `#${e.id}` : e.classList[0] ? `.${e.classList[0]}` : "");
  const shown = (e) => e.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const lineage = (e) => (e && e !== root ? [e, ...lineage(e.parentElement)] : []);
  const floats = (e) => ["fixed", "sticky"].includes(css(e).position)
    || e.matches("dialog, [popover], [role=dialog], [role=menu], [role=listbox], [role=tooltip], details[open] > :not(summary)");
  const tucked = (e) => e.matches("[aria-hidden=true], [inert], svg") || css(e).clip !== "auto"
    || css(e).clipPath !== "none" || css(e).backfaceVisibility === "hidden";
  const clips = (e) => e !== document.body && css(e).display !== "inline" && css(e).overflow !== "visible";
  const meet = (a, b) => {
    const left = Math.max(a.left, b.left), top = Math.max(a.top, b.top);
    const right = Math.min(a.right, b.right), bottom = Math.min(a.bottom, b.bottom);
    return { left, top, right, bottom, width: right - left, height: bottom - top };
  };

  // Each line of text and each control, as far as it can be seen.
  const boxes = [];
  const collect = (element, rects, control, source) => {
    const line = lineage(element);
    if (!shown(element) || line.some(tucked)) return;
    for (const rect of rects) {
      const slack = control ? 0 : rect.height / 5; // A glyph's box is taller than its ink.
      let box = meet(rect, { left: rect.left, right: rect.right, top: rect.top + slack, bottom: rect.bottom - slack });
      for (const parent of line.filter(clips)) box = meet(box, parent.getBoundingClientRect());
      const onPage = box.right + scrollX > 0 && box.bottom + scrollY > 0;
      if (box.width > 2 && box.height > 2 && onPage) boxes.push({ ...box, element, line, control, source, layer: line.find(floats) });
    }
  };
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  while (texts.nextNode() && boxes.length < 4000) {
    const node = texts.currentNode;
    if (!node.data.trim() || node.parentElement.matches("textarea, option, details:not([open])")) continue;
    range.selectNodeContents(node);
    collect(node.parentElement, range.getClientRects(), false, node);
  }
  for (const e of document.querySelectorAll("button, input, select, textarea")) collect(e, [e.getBoundingClientRect()], true, e);

  const width = root.clientWidth;
  const locked = [root, document.body].some((e) => /hidden|clip/.test(css(e).overflowX));
  const beyond = (box) => box.right > width + 2 || box.left < -2;
  const excess = Math.max(root.scrollWidth, css(document.body).overflowX === "auto" ? document.body.scrollWidth : 0) - width;
  if (excess > 2 && !locked) {
    const loose = (e) => shown(e) && !lineage(e.parentElement).some(clips) && css(e).position !== "fixed";
    const all = [...document.body.querySelectorAll("*")];
    const culprit = all.find((e) => e.getBoundingClientRect().right > width + 2 && loose(e))
      ?? boxes.find(beyond)?.element ?? document.body;
    faults.push(["overflow", tag(culprit), `${tag(culprit)} makes the page ${excess}px wider than the screen`]);
  } else if (locked) {
    const inFlow = (e) => !["absolute", "fixed"].includes(css(e).position) && css(e).transform === "none";
    const cut = boxes.find((box) => box.right > width + 2 && box.line.every(inFlow));
    if (cut) faults.push(["overflow", tag(cut.element), `${tag(cut.element)} is cut off at the edge of the screen`]);
  }

  boxes.sort((a, b) => a.top - b.top);
  const area = (box) => box.width * box.height;
  search: for (const [index, a] of boxes.entries()) {
    for (let next = index + 1; boxes[next]?.top < a.bottom; next++) {
      const b = boxes[next], both = meet(a, b);
      if (a.layer !== b.layer || a.source === b.source || both.width < 5 || both.height < 4) continue;
      // Labels, icons and buttons are put inside fields on purpose.
      const inField = [a, b].filter((box) => box.control && !box.element.matches("button, [type=submit]")).length === 1;
      const nested = (a.control || b.control) && (a.element.contains(b.element) || b.element.contains(a.element));
      const badge = [a, b].some((box) => !box.control && box.source.data.trim().length < 3);
      if (inField || nested || badge || area(both) < 0.3 * Math.min(area(a), area(b))) continue;
      faults.push(["overlap", tag(a.element), `${tag(a.element)} and ${tag(b.element)} overlap`]);
      break search;
    }
  }

  for (const image of document.images) {
    const broken = image.complete && !image.naturalWidth && image.getAttribute("src") && shown(image);
    if (broken) faults.push(["image", image.currentSrc || image.src, "an image is broken"]);
  }

  // Only text that is all but invisible, on a background that is a plain colour.
  const rgba = (colour) => (colour.startsWith("rgb") ? [...colour.match(/[\d.]+/g).map(Number), 1].slice(0, 4) : null);
  const light = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, share, i) => sum + share * (colour[i] / 255) ** 2.2, 0.05);
  const darkCanvas = () => {
    const scheme = `${css(root).colorScheme} ${document.querySelector("meta[name=color-scheme]")?.content}`;
    return scheme.includes("dark") && (!scheme.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches);
  };
  const backdrop = (line) => {
    for (const e of [...line, root]) {
      const colour = rgba(css(e).backgroundColor);
      if (!colour || css(e).backgroundImage !== "none" || (colour[3] > 0 && colour[3] < 1)) return null;
      if (colour[3]) return colour;
      if (css(e).position !== "static" || css(e).textShadow !== "none" || css(e).display.includes("grid")) return null;
    }
    return darkCanvas() ? [18, 18, 18] : [255, 255, 255];
  };
  const faint = boxes.find((box) => {
    const ink = !box.control && !box.element.closest(":disabled") && rgba(css(box.element).color);
    const paper = ink && ink[3] === 1 && backdrop(box.line);
    return paper && Math.max(light(ink), light(paper)) / Math.min(light(ink), light(paper)) < 1.3;
  });
  if (faint) faults.push(["contrast", tag(faint.element), `the text of ${tag(faint.element)} cannot be read on its background`]);
  return faults;
}
