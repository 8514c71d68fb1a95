// Mathematics as students write it in JupyterLab, which uses MathJax or, with MyST, KaTeX.
// No package here makes links, sets styles or loads anything.
const aliases = {
  bm: "\\boldsymbol", bold: "\\mathbf", gdef: "\\def", providecommand: "\\newcommand",
  R: "\\mathbb{R}", N: "\\mathbb{N}", Z: "\\mathbb{Z}", Reals: "\\mathbb{R}",
  argmin: "\\operatorname*{arg\\,min}", argmax: "\\operatorname*{arg\\,max}",
  lang: "\\langle", rang: "\\rangle", empty: "\\emptyset", infin: "\\infty", isin: "\\in",
  rarr: "\\rightarrow", larr: "\\leftarrow", Rarr: "\\Rightarrow", Larr: "\\Leftarrow",
  sub: "\\subset", sube: "\\subseteq", exist: "\\exists", plusmn: "\\pm",
  llbracket: "[\\![", rrbracket: "]\\!]",
};
const DEFINITION = /\\(g?def|let|(re)?newcommand|providecommand|DeclareMathOperator)\b/;
let formulasReady = false;

window.MathJax = {
  tex: {
    packages: [
      "base", "ams", "amscd", "boldsymbol", "braket", "cancel", "cases", "centernot", "color",
      "configmacros", "mathtools", "newcommand", "noerrors", "noundefined", "textmacros",
      "upgreek",
    ],
    macros: aliases,
  },
  options: { enableMenu: false },
  svg: { fontCache: "none" },
  startup: {
    typeset: false,
    pageReady() {
      formulasReady = true;
      document.dispatchEvent(new Event("formulas"));
    },
  },
};

// Set the formulas in `element`, with the macros that the HTML in `context` defines and no others.
function typeset(element, context = "") {
  if (!formulasReady) return;
  MathJax.startup.getComponents();
  MathJax.startup.makeMethods();
  const elsewhere = document.createElement("template");
  elsewhere.innerHTML = context;
  for (const formula of elsewhere.content.querySelectorAll(".math")) {
    const source = formula.textContent.trim().slice(2, -2);
    if (DEFINITION.test(source)) MathJax.tex2mml(source);
  }
  MathJax.typeset([element]);
}
