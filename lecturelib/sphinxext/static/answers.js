// A field under each number and choice of a problem set, and new numbers for an exercise.
// course/sets/fields.py marks their places, and writes the script that holds the key.
{
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const places = all(".ll-answer");
  const shown = new Map(); // for each exercise, the versions seen: the last is on the page

  // A script, unlike a fetch, also loads from file://.
  const address = document.querySelector("script[data-key]").dataset.key;
  let loading;
  const loadKey = () =>
    (loading ??= new Promise((resolve) => {
      const onerror = () => resolve((loading = undefined));
      const onload = () => resolve(window.answerKey);
      document.head.append(make("script", { src: address, onload, onerror }));
    }));

  const HEADINGS = { correct: "Correct.", wrong: "Not right yet." };
  function report(place, { status = "", text = "", cause }) {
    const box = place.querySelector(".ll-verdict");
    const style = status === "correct" ? "ll-right" : "ll-wrong";
    box.dataset.status = status;
    box.replaceChildren(text);
    if (HEADINGS[status]) box.prepend(make("strong", { className: style }, HEADINGS[status]), " ");
    if (cause) box.append(make("p", {}, `Likely cause: ${cause}`));
  }

  async function keyFor(place) {
    const key = await loadKey();
    const text = "The answers could not be loaded. Check your connection, or reload the page.";
    if (!key) report(place, { status: "unjudged", text });
    return key;
  }

  async function check(place) {
    const typed = new FormData(place.querySelector("form")).getAll("answer").join(" ");
    const { name, group } = place.dataset;
    const version = shown.get(group).at(-1);
    const key = await keyFor(place);
    if (key) report(place, shortAnswer.judge(key.targets[name], version, typed));
  }

  // Write a version's numbers into the exercise, and return the formulas to set again.
  function fill(group, columns, version) {
    const formulas = [];
    for (const mark of all("[data-text]").filter((each) => each.dataset.group === group)) {
      const text = mark.dataset.text.replace(/\ue000(\d+)\ue001/g, (_, k) => columns[k][version]);
      if (mark.matches("span")) {
        mark.textContent = text;
        continue;
      }
      const formula = mark.nextElementSibling;
      // Sphinx, too, puts a formula of several lines into a split.
      const lines = text.includes("\\\\") ? `\\begin{split}${text}\\end{split}` : text;
      MathJax.typesetClear([formula]);
      const source = formula.matches("div") ? `\\[${lines}\\]` : `\\(${text}\\)`;
      formula.querySelector("mjx-container").replaceWith(source);
      formulas.push(formula);
    }
    return formulas;
  }

  async function renew(place) {
    const key = await keyFor(place);
    if (!key) return;
    await window.formulasReady;
    if (!window.MathJax?.typesetPromise) {
      return report(place, { text: "The formulas could not be loaded. Reload the page." });
    }
    const { group } = place.dataset;
    const [seen, different] = [shown.get(group), key.statements[group]];
    const besides = (versions) =>
      [...new Set(different)].filter((first) => versions.every((v) => different[v] !== first));
    const choices = besides(seen).length ? besides(seen) : besides(seen.slice(-1));
    const version = choices[Math.floor(Math.random() * choices.length)];
    seen.push(version);

    const parts = places.filter((each) => each.dataset.group === group);
    for (const part of parts) {
      part.querySelector("form").reset();
      report(part, {});
    }
    let section = place.closest("section");
    if (!section.querySelector(":scope > h2")) section = section.parentElement.closest("section");
    for (const fold of all(".seealso.dropdown:not(.toggle-hidden) .toggle-button", section)) {
      fold.click();
    }
    await MathJax.typesetPromise(fill(group, key.columns, version));
    refit();
    const scope = parts.length > 1 ? "All the parts of this exercise have" : "The question has";
    report(place, { text: `${scope} new numbers.` });
  }

  function addField(place) {
    const { group, version, label, kind, options, form, varies } = place.dataset;
    shown.set(group, [Number(version)]);
    const type = kind === "letter" ? "radio" : "checkbox";
    const fields = [...options].map((value) =>
      make("label", {}, make("input", { type, name: "answer", value }), value),
    );
    if (!options) {
      const field = make("input", { type: "text", name: "answer", spellcheck: false });
      field.setAttribute("autocapitalize", "off");
      field.setAttribute("autocorrect", "off");
      field.setAttribute("aria-label", `Your answer to ${label}`);
      fields.push(field);
    }
    const buttons = [make("button", {}, "Check")];
    if (varies) {
      // One change at a time, since MathJax may still be setting the last one.
      const onclick = () => (renewing = renewing.then(() => renew(place)).catch(reportError));
      buttons.push(make("button", { type: "button", onclick }, "New numbers"));
    }
    const whose = make("span", { className: "visually-hidden" }, ` to ${label}`);
    const legend = make("legend", {}, "Your answer", whose, `: ${form}`);
    const row = make("div", {}, ...fields, make("span", {}, ...buttons));
    const verdict = make("div", { className: "ll-verdict" });
    verdict.setAttribute("role", "status");
    // Without autocomplete, a reload cannot put an old answer under other numbers.
    const sheet = make("form", { autocomplete: "off" }, make("fieldset", {}, legend, row));
    sheet.addEventListener("focusin", loadKey);
    sheet.addEventListener("input", () => report(place, {}));
    sheet.addEventListener("submit", (event) => {
      event.preventDefault();
      check(place);
    });
    place.append(sheet, verdict);
  }

  let renewing = Promise.resolve();
  places.forEach(addField);
  for (const element of all(".ll-answer, .ll-answer-advice")) element.hidden = false;
}
