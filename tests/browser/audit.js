// Runs inside a page, after axe-core. Each function returns a list of faults.

// A change of theme can break only the first of these, and a change of width the second.
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];
const WIDTH_RULES = ["scrollable-region-focusable", "button-name", "link-name"];
const MENU_PATIENCE = 10_000; // ms, for a busy machine

const excerpt = (element) => element.textContent.trim().replace(/\s+/g, " ").slice(0, 80);
const all = (selector) => [...document.querySelectorAll(selector)];
const nextFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const shown = (element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
const grave = ({ impact }) => impact !== "minor" && impact !== "moderate";

async function violations(context, runOnly, where) {
  const results = await axe.run(context, { runOnly, resultTypes: ["violations"], preload: false });
  return results.violations
    .filter(grave)
    .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => ({ id, ...node })))
    .map(({ id, html, failureSummary }) => `axe ${id}, ${where}: ${html.slice(0, 150)} ${failureSummary}`);
}

/**
 * One piece of text for each look on the page: the same kind of element, in the same type and
 * colour, on the same stack of backgrounds. Measuring the contrast of every copy is what is slow.
 */
function specimens() {
  const grounds = new Map([[document.documentElement, ""]]);
  const ground = (element) => {
    if (!grounds.has(element)) {
      const { backgroundColor, backgroundImage, opacity, filter } = getComputedStyle(element);
      const layer = [backgroundColor, backgroundImage, opacity, filter].join();
      const clear = layer === "rgba(0, 0, 0, 0),none,1,none";
      grounds.set(element, ground(element.parentElement) + (clear ? "" : layer));
    }
    return grounds.get(element);
  };
  const ownText = ({ childNodes }) =>
    [...childNodes].map((node) => (node.nodeType === Node.TEXT_NODE ? node.data.trim() : "")).join("");
  const looks = new Map();
  for (const element of all("body *:not(mjx-container *)").filter(ownText).filter(shown)) {
    const { color, fontSize, fontWeight } = getComputedStyle(element);
    const look = [element.localName, color, fontSize, fontWeight, ground(element)].join();
    // axe passes no verdict on a single character or on punctuation, so a word is preferred.
    if (!looks.has(look) || !/\w\w/.test(ownText(looks.get(look)))) looks.set(look, element);
  }
  return [...looks];
}

// Unfolded code fades in, and would be measured half transparent.
const still = new CSSStyleSheet();
still.replaceSync("* { transition: none !important; animation: none !important }");
document.adoptedStyleSheets = [still];

window.audit = {
  /** Wait for the maths and the images, and unfold what a reader could unfold. */
  async prepare() {
    await window.MathJax?.startup?.promise;
    for (const folded of all("article details")) folded.open = true;
    await Promise.allSettled([document.fonts.ready, ...all("img").map((image) => image.decode())]);
    await nextFrame();
  },

  maths() {
    const prose = document.querySelector("main").cloneNode(true);
    for (const exempt of prose.querySelectorAll("pre, code, script, style, .math, mjx-container")) {
      exempt.remove();
    }
    const strayTex = prose.textContent.match(/\$\S[^$\n]*\$|\\[a-zA-Z(\[]\S*|\{\{ .*? \}\}/g) ?? [];
    const undefinedCommands = all("mjx-container [style*='color: red']");
    return [
      ...all("mjx-merror").map((error) => `bad maths: ${error.dataset.mjxError}`),
      ...undefinedCommands.map((red) => `bad maths: ${excerpt(red.closest("mjx-container"))}`),
      ...all(".math:not(:has(mjx-container))").map((raw) => `unrendered maths: ${excerpt(raw)}`),
      ...all("mjx-container[tabindex='0']").slice(0, 1).map((stop) => `formula is a Tab stop: ${excerpt(stop)}`),
      ...strayTex.map((text) => `unrendered maths: ${text}`),
    ];
  },

  /** Formulas with a glyph outside their box. One in a table may scroll with it. */
  async clippedMaths() {
    // One frame notices the width, one fits the formulas, and one shows what then scrolls.
    for (let frame = 0; frame < 3; frame++) await nextFrame();
    const outside = (formula) => {
      const frames = [formula.closest(".math"), formula.closest("td, th, .formula-card, .check, article")];
      const edges = frames.filter(Boolean).map((frame) => frame.getBoundingClientRect());
      return [...formula.querySelectorAll("mjx-mi, mjx-mn, mjx-mo, mjx-mtext")]
        .map((glyph) => glyph.getBoundingClientRect())
        .some(({ left, right }) => edges.some((edge) => left < edge.left - 2 || right > edge.right + 2));
    };
    return all("article mjx-math")
      .filter(shown)
      .filter(outside)
      .map((formula) => `formula wider than its box: ${excerpt(formula.parentElement)}`);
  },

  hiddenScrolling() {
    const hint = (box) => getComputedStyle(box, "::before").content.includes("Scroll");
    return all("article table")
      .filter(({ parentElement: box }) => box.scrollWidth > box.clientWidth + 1 && !hint(box))
      .map((table) => `table scrolls with no sign of it: ${excerpt(table)}`);
  },

  images() {
    return all("img").filter((image) => !image.naturalWidth).map(({ src }) => `broken image: ${src}`);
  },

  async overflow() {
    await nextFrame();
    const { scrollWidth, clientWidth } = document.documentElement;
    if (scrollWidth > clientWidth) return [`sideways overflow: the page is ${scrollWidth} px wide`];
    // The theme clips what is too wide for its column, which hides it without widening the page.
    const scrolls = (box) =>
      box.tagName !== "ARTICLE" && (getComputedStyle(box).overflowX !== "visible" || scrolls(box.parentElement));
    return all("article *:not(mjx-math *, mjx-assistive-mml *, svg *, pre *)")
      .filter((box) => box.getBoundingClientRect().right > clientWidth + 1 && !scrolls(box.parentElement))
      .map((box) => `sideways overflow: <${box.localName}> ${excerpt(box)}`)
      .slice(0, 3);
  },

  /** A formula's glyphs are most of a page, and hidden from screen readers. Keep only their box. */
  dropGlyphs() {
    const em = (box) => parseFloat(getComputedStyle(box).fontSize);
    const sizes = all("mjx-math").map((box) => [box, box.offsetWidth / em(box), box.offsetHeight / em(box)]);
    for (const [box, width, height] of sizes) {
      Object.assign(box.style, { width: `${width}em`, height: `${height}em`, boxSizing: "border-box" });
      box.replaceChildren();
    }
    // axe has no rule for what is inside MathML, and skips a folded chapter of the menu, which it
    // sees unfolded on that chapter's pages. Yet it walks through both at every call.
    for (const box of all("mjx-assistive-mml math")) box.textContent = box.textContent;
    for (const list of all(".bd-links details:not([open]) > ul")) list.remove();
  },

  /** Highlighted code is a quarter of what is left. Keep one token of each kind in each setting. */
  dropRepeatedTokens() {
    const kept = new Set();
    const setting = (box) => (box.matches("main, body") ? "" : box.className + setting(box.parentElement));
    for (const code of all("pre")) {
      const place = setting(code);
      for (const token of code.querySelectorAll(":scope > span[class]:not(:has(*))")) {
        const kind = [place, token.className, /\w\w/.test(token.textContent)].join();
        if (kept.has(kind)) token.replaceWith(token.textContent);
        kept.add(kind);
      }
      code.normalize();
    }
  },

  /** Every rule that axe runs by default and rates serious or critical, colours apart. */
  structure() {
    const usual = ({ enabled, tags }) => enabled && !axe._audit.tagExclude.some((tag) => tags.includes(tag));
    const rules = axe._audit.rules.filter(usual).filter(grave).map(({ id }) => id);
    return violations(document, rules.filter((id) => !COLOUR_RULES.includes(id)), "desktop");
  },

  /** Returns the faults, and the looks that passed. Those in `passed` are not measured again. */
  async colours(theme, passed) {
    document.documentElement.dataset.theme = theme;
    const plainLinks = all("main a").filter((link) => getComputedStyle(link).textDecorationLine === "none");
    const colour = (element) => getComputedStyle(element).color;
    const inText = (link) => [colour(link), colour(link.parentElement), link.parentElement.textContent.trim() === link.textContent.trim()];
    const fresh = [...specimens(), ...plainLinks.filter(shown).map((link) => [inText(link), link])]
      .map(([look, element]) => [[theme, look, /\w\w/.test(element.textContent)].join(), element])
      .filter(([look]) => !passed.has(look));
    if (!fresh.length) return [[], []];
    // axe would first map every box on the page, to measure these few.
    const chosen = fresh.map(([, element]) => element);
    const aside = all("article section > *, .bd-links").filter((box) => !chosen.some((one) => box.contains(one)));
    const places = aside.map((box) => [box, new Comment()]);
    for (const [box, place] of places) box.replaceWith(place);
    const faults = await violations(chosen, COLOUR_RULES, `${theme} theme`);
    for (const [box, place] of places) place.replaceWith(box);
    return [faults, faults.length ? [] : fresh.map(([look]) => look)];
  },

  otherHosts() {
    const requested = performance.getEntriesByType("resource").map(({ name }) => name);
    return requested.filter((url) => new URL(url).origin !== location.origin).map((url) => `another host: ${url}`);
  },

  /** Where to click for the menu. */
  menuButton() {
    const box = all(".primary-toggle").find(shown)?.getBoundingClientRect();
    return box && [box.x + box.width / 2, box.y + box.height / 2];
  },

  /** Whether the menu's first entry comes to be in view, or else out of it. */
  async menuComesTo(inView) {
    const entry = document.querySelector(".bd-sidebar-primary .bd-links a");
    return new Promise((done) => {
      const watcher = new IntersectionObserver((seen) => seen.at(-1).intersectionRatio > 0 === inView && done(true));
      watcher.observe(entry);
      setTimeout(done, MENU_PATIENCE, false);
    });
  },

  /** Returns the faults, and the addresses that the page links to. */
  async phone() {
    await audit.prepare();
    const links = new Set([...document.links].map(({ href }) => href));
    const faults = [...audit.maths(), ...audit.images(), ...(await audit.clippedMaths())];
    faults.push(...audit.hiddenScrolling(), ...(await audit.overflow()));
    audit.dropGlyphs();
    audit.dropRepeatedTokens();
    return [[...faults, ...(await violations(document, WIDTH_RULES, "phone"))], [...links]];
  },

  /** Returns the faults, and the looks that passed. `known` has one such look on each line. */
  async desktop(known) {
    const [faults, passed] = [await audit.structure(), []];
    for (const theme of ["light", "dark"]) {
      const [poor, looks] = await audit.colours(theme, new Set(known.split("\n")));
      faults.push(...poor);
      passed.push(...looks);
    }
    return [[...faults, ...audit.otherHosts()], passed];
  },
};
