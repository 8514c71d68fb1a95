// MathJax cannot break lines. Shrink each formula that is too wide for its column, though never
// below the given scale; one that still does not fit scrolls inside its own box.
function fitFormulas(smallest = 0.75) {
  const formulas = [...document.querySelectorAll("article mjx-container > mjx-math")];
  for (const formula of formulas) {
    formula.style.fontSize = "";
    formula.parentElement.classList.remove("ll-wide");
  }
  const scales = formulas.map((formula) => {
    const box = formula.parentElement;
    const around = box.closest("p, li, dd, dt, div, .sd-summary-text");
    const column = box.hasAttribute("display") ? box : around;
    const spare = box.closest(".ll-punctuated") ? 12 : 2;
    return (column.clientWidth - spare) / formula.getBoundingClientRect().width;
  });
  formulas.forEach((formula, i) => {
    if (scales[i] > 0 && scales[i] < 1) {
      formula.style.fontSize = `${Math.floor(100 * Math.max(scales[i], smallest))}%`;
      formula.parentElement.classList.toggle("ll-wide", scales[i] < smallest);
    }
  });
}

// The Tab key must stop at whatever scrolls, and not at every formula, as MathJax would have it.
// The theme sees only to code that is unfolded when the page loads.
function refit() {
  fitFormulas();
  for (const box of document.querySelectorAll("article pre, article mjx-container")) {
    const clips = getComputedStyle(box).overflowX !== "visible";
    box.tabIndex = clips && box.scrollWidth > box.clientWidth ? 0 : -1;
  }
  // A phone shows no scroll bar, so code or a table that hides its last columns says so.
  const rigid = "article pre, .cell_output > .output, .pst-scrollable-table-container";
  const boxes = [...document.querySelectorAll(rigid)];
  const hides = boxes.map((box) => box.scrollWidth > box.clientWidth + 1);
  boxes.forEach((box, i) => box.classList.toggle("ll-scrolls", hides[i]));
}

// A browser may break a line after a formula, and leave its full stop alone on the next.
function attachPunctuation() {
  for (const formula of document.querySelectorAll("article span.math")) {
    const mark = formula.nextSibling?.data?.match(/^[.,;:?)]+/)?.[0];
    if (mark) {
      formula.nextSibling.deleteData(0, mark.length);
      formula.append(mark);
      formula.classList.add("ll-punctuated");
    }
  }
}

window.formulasReady = new Promise((loaded) => addEventListener("load", loaded)).then(async () => {
  await window.MathJax?.startup?.promise;
  attachPunctuation();
  document.body.getBoundingClientRect(); // lays the page out, which starts the fonts loading
  await document.fonts.ready;
  refit();
  // A phone also reports a resize when its address bar slides away.
  let width = innerWidth;
  addEventListener("resize", () => width !== (width = innerWidth) && refit());
  // Many folds may open at once, and one fit serves them all.
  let waiting;
  const refitSoon = () => {
    cancelAnimationFrame(waiting);
    waiting = requestAnimationFrame(refit);
  };
  addEventListener("toggle", refitSoon, true);
  // A folded proof or solution is no <details>. It changes its class, and then its margins.
  const unfolded = new MutationObserver(refitSoon);
  for (const box of document.querySelectorAll("article .admonition.dropdown")) {
    unfolded.observe(box, { attributeFilter: ["class"] });
  }
});
