// No package here makes links, sets styles or loads anything.
const packages = `base ams amscd boldsymbol braket cancel cases centernot color mathtools newcommand
  noerrors noundefined textmacros upgreek`.split(/\s+/);
let formulasReady = false;
function pageReady() {
  formulasReady = true;
  document.dispatchEvent(new Event("formulas"));
}
// A choice that MathJax's menu has stored may ask for files that are not here.
function ready() {
  MathJax._.ui.menu.Menu.Menu.prototype.mergeUserSettings = () => {};
  MathJax.startup.defaultReady();
}
window.MathJax = { tex: { packages }, options: { enableMenu: false }, svg: { fontCache: "none" }, startup: { typeset: false, ready, pageReady } };

// Start afresh each time, so that nothing that one student defined reaches the next.
function typeset(element) {
  if (!formulasReady) return;
  MathJax.startup.getComponents();
  MathJax.startup.makeMethods();
  MathJax.typeset([element]);
}
