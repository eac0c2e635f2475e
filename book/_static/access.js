// Mends what the theme leaves hard to use or to read.
document.addEventListener("DOMContentLoaded", () => {
  // On a phone, the drawer would go on hiding the section that was chosen from it.
  for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
    drawer.addEventListener("click", ({ target }) => target.closest("a[href^='#']") && drawer.close());
  }

  // A notebook links to its solutions, and such a link should need no second click.
  document.querySelector(`details.solution[id="${CSS.escape(location.hash.slice(1))}"]`)?.toggleAttribute("open", true);

  // Whatever scrolls sideways must show it and be reachable by keyboard, also once unfolded,
  // typeset or resized.
  const mayScroll = "pre, div.math, .output, .pst-scrollable-table-container, .check-figures dd";
  const hasMore = (box) => box.scrollLeft + box.clientWidth < box.scrollWidth - 1;
  const watcher = new ResizeObserver((changes) => {
    const boxes = changes.map(({ target }) => target.closest(mayScroll));
    const states = boxes.map((box) => [box, box.scrollWidth > box.clientWidth, hasMore(box)]);
    // In the next frame, as the hint changes the very size that is being watched.
    requestAnimationFrame(() => {
      for (const [box, , more] of states) box.classList.toggle("more", more);
      for (const [box, scrolls] of states) box.classList.toggle("scrolls", scrolls);
    });
    for (const [box, scrolls] of states) {
      if (scrolls) box.tabIndex = 0;
      else box.removeAttribute("tabindex");
    }
  });
  for (const box of document.querySelectorAll(`article :is(${mayScroll})`)) {
    for (const watched of [box, ...box.querySelectorAll(":scope > table")]) watcher.observe(watched);
    box.addEventListener("scroll", () => box.classList.toggle("more", hasMore(box)));
  }

  // A line may break after any formula, which would start the next line with its comma.
  for (const maths of document.querySelectorAll("span.math")) {
    const after = maths.nextSibling;
    const marks = after instanceof Text && after.data.match(/^[,.;:?)]+/);
    if (!marks) continue;
    after.splitText(marks[0].length);
    const unbroken = document.createElement("span");
    unbroken.style.whiteSpace = "nowrap";
    maths.before(unbroken);
    unbroken.append(maths, after);
  }
});
