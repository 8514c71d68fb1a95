// Each keystroke is kept in the browser's storage. "Save marks" writes it all to a file that
// `lecturelib grade` merges into marks.csv. The next page then knows those edits as `merged`.
const $ = (id) => document.getElementById(id);
const set = JSON.parse($("set").textContent);
const works = [...document.querySelectorAll("script.work")].map((s) => JSON.parse(s.textContent));
const LETTERS = "abcdefghijklmnopqrstuvwxyz";

const unstored = new Map();
function recall(key) {
  key = `lecturelib ${set.name} ${key}`;
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}
function remember(key, value) {
  key = `lecturelib ${set.name} ${key}`;
  try {
    localStorage.setItem(key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
    $("alert").textContent = "This browser cannot keep what you type. Save before you leave.";
  }
}

function element(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}
// Only for HTML that the grader made, in which students' text is escaped.
const rendered = (html) => element("div", "", { className: "answer", innerHTML: html });

// An exercise has groups of identical answers, and each of those is marked once.
for (const exercise of set.exercises) {
  const groups = new Map();
  const answers = works.map((work) => Object.assign(work.answers[exercise.name], { work, exercise }));
  const twins = new Map();
  for (const answer of answers.sort((a, b) => !a.seen - !b.seen)) {
    answer.key = `${exercise.name} ${exercise.points} ${answer.version} ${answer.work.label}`;
    // Twins that marks.csv treats differently stay apart. A new one joins a marked one.
    let key = answer.same ? `${answer.same} ${answer.points} ${answer.comment}` : answer.key;
    if (answer.same && !answer.seen) key = twins.get(answer.same) ?? key;
    twins.set(answer.same, key);
    groups.set(key, [...(groups.get(key) ?? []), answer]);
  }
  // The order says nothing about the names, which may be hidden.
  exercise.groups = [...groups.values()].sort((a, b) => a[0].work.alias.localeCompare(b[0].work.alias));
}
const everything = set.exercises.flatMap((exercise) => exercise.groups);

function unmerged(answer) {
  const edit = recall(answer.key);
  return edit && !answer.merged.some((saved) => saved === edit.saved) ? edit : null;
}
function entryOf(answer) {
  const mark = answer.verdict === "marked" ? String(answer.points) : "";
  return unmerged(answer) ?? { mark, comment: answer.comment ?? "" };
}
function isValid(mark, exercise) {
  const points = mark.trim().replace(",", ".");
  return points === "" || (/^(\d+\.?\d*|\.\d+)$/.test(points) && +points <= exercise.points);
}
function isWaiting(group) {
  return group.some((answer) => {
    const { mark } = entryOf(answer);
    const automatic = answer.points !== null && answer.verdict !== "marked";
    return mark.trim() ? !isValid(mark, answer.exercise) : !automatic;
  });
}

let group;
let comments = [];

function nameOf(answers, most) {
  const names = answers.map(({ work }) => ($("hide").checked ? `Student ${work.alias}` : work.authors));
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join("; ") + more;
}

function showProgress() {
  const options = set.exercises.map(({ label, groups }) => {
    const left = groups.filter(isWaiting).length;
    return new Option(left ? `${left} left · ${label}` : `✓ ${label}`);
  });
  const { exercise } = group[0];
  $("exercise").replaceChildren(...options);
  $("exercise").selectedIndex = set.exercises.indexOf(exercise);
  $("which").replaceChildren(
    ...exercise.groups.map((g, n) => new Option(`${isWaiting(g) ? "" : "✓ "}${n + 1}. ${nameOf(g, 1)}`)),
  );
  $("which").selectedIndex = exercise.groups.indexOf(group);
  const edits = everything.flat().map(unmerged).filter(Boolean);
  const unsaved = edits.filter((edit) => edit.saved > (recall("saved") ?? "")).length;
  const next = "Saved. The file goes in the folder “returned”, for the next run of grade.";
  $("progress").textContent = unsaved ? `${unsaved} not saved to a file yet` : edits.length ? next : "";
  $("mark").ariaInvalid = !isValid($("mark").value, exercise);
}

function showComments() {
  const { exercise } = group[0];
  const used = new Map();
  for (const { mark, comment } of exercise.groups.map((g) => entryOf(g[0]))) {
    if (comment.trim() && !used.has(comment)) used.set(comment, mark);
  }
  // A comment keeps its letter as others are added.
  const order = new Set([...(recall(`comments ${exercise.name}`) ?? []), ...used.keys()]);
  comments = [...order].filter((text) => used.has(text)).map((text) => [text, used.get(text)]);
  remember(`comments ${exercise.name}`, comments.map(([text]) => text));
  $("reuse").replaceChildren(
    ...comments.map(([text, mark], n) => {
      const button = element("button", ` ${mark && `(${mark}) `}${text}`, { tabIndex: -1, title: text });
      if (LETTERS[n]) button.prepend(element("kbd", LETTERS[n]));
      button.onclick = () => reuse(n);
      return button;
    }),
  );
}

function fileItem(file, n) {
  const name = $("hide").checked ? `File ${n + 1} (${file.kind})` : file.name;
  const item = element("li", file.error ? `${name} cannot be read: ${file.error}` : "");
  if (file.address) item.append(element("a", name, { href: file.address, target: "_blank" }));
  if (file.graded) item.append(" is the notebook, as plain text");
  if (file.text) item.append(element("pre", file.text));
  if (file.picture && !file.linked) {
    item.append(element("br"), element("img", "", { src: file.picture, alt: name }));
  }
  return item;
}

function showWork() {
  const answer = group[0];
  const { work, exercise } = answer;
  const parts = [element("h2", nameOf(group, 2))];
  const note = (text) => parts.push(element("p", text, { className: "waiting" }));
  if (group.length > 1) note(`These ${group.length} answers are identical, and get one mark.`);
  if (answer.seen && !group.at(-1).seen) note("Some came later. Enter gives them this mark too.");
  const files = work.files.filter((file) => !file.graded);
  if (answer.blank) note("Blank: there is no answer, no text elsewhere and no other file.");
  else if (answer.remark) note(answer.remark);
  if (answer.report) parts.push(element("pre", answer.report));
  parts.push(rendered(answer.html));
  if (work.elsewhere) parts.push(element("h2", "Elsewhere in the notebook"), rendered(work.elsewhere));
  if (files.length) parts.push(element("h2", "Files"), element("ul"));
  if (files.length) parts.at(-1).append(...files.map(fileItem));

  // An answer may have been typed under another exercise.
  const others = Object.values(work.answers).filter((other) => other !== answer && other.html);
  const rest = element("details");
  rest.append(element("summary", "This student's other answers"));
  rest.addEventListener("toggle", () => {
    for (const other of others) rest.append(element("h2", other.exercise.label), rendered(other.html));
    const notebook = element("ul");
    notebook.append(...work.files.filter((file) => file.graded).map(fileItem));
    rest.append(notebook);
    typeset(rest, work.elsewhere);
  }, { once: true });
  $("work").replaceChildren(...parts, rest);
  $("work").scrollTop = 0;
  typeset($("work"), work.elsewhere + others.map((other) => other.html).join(""));
}

function showSolution(force) {
  const { exercise, question, solution } = group[0];
  const key = `${exercise.name} ${question} ${solution}`;
  if ($("right").dataset.shows === key && !force) return;
  $("right").dataset.shows = key;
  $("right").replaceChildren(
    ...[element("h2", exercise.label), rendered(set.texts[question])],
    ...[element("h2", "Solution"), rendered(set.texts[solution])],
    ...(exercise.notes ? [element("h2", "Notes for the marker"), rendered(exercise.notes)] : []),
  );
  typeset($("right"));
}

function showEntry() {
  const answer = group.find(unmerged) ?? group[0];
  const automatic = answer.points !== null && answer.verdict !== "marked";
  ({ mark: $("mark").value, comment: $("comment").value } = entryOf(answer));
  $("worth").textContent =
    `out of ${answer.exercise.points}` + (automatic ? `. Scored automatically: ${answer.points}` : "");
  showProgress();
}

function show(next) {
  if (!next) return;
  group = next;
  remember("place", group[0].key);
  showWork();
  showSolution();
  showComments();
  showEntry();
  $("mark").focus();
  $("mark").select();
}

let clock = 0;
let savedAt = 0;
function keep() {
  clock = Math.max(Date.now(), clock + 1);
  // The letter keeps a spreadsheet from rounding the time.
  const edit = { mark: $("mark").value, comment: $("comment").value, saved: `t${clock}` };
  for (const answer of group) {
    remember(answer.key, { ...edit, replaces: answer.seen });
  }
  showProgress();
}

function reuse(n) {
  if (!comments[n]) return;
  const [text, mark] = comments[n];
  if (!$("comment").value.includes(text)) $("comment").value = `${$("comment").value} ${text}`.trim();
  $("mark").value ||= mark;
  keep();
  $("mark").focus();
  $("mark").select();
}

function nextWaiting(groups) {
  return [...groups.slice(groups.indexOf(group) + 1), ...groups].find(isWaiting);
}

function advance() {
  if (!isValid($("mark").value, group[0].exercise)) return $("mark").select();
  if ($("mark").value.trim() && isWaiting(group)) keep(); // a twin has joined the group
  // A finished exercise ends at the button, so that no mark runs on into the next one.
  const next = nextWaiting(group[0].exercise.groups);
  if (next) show(next);
  else $("save").focus();
}

function save() {
  const marker = $("marker").value.trim();
  if (!marker) {
    $("alert").textContent = "Type your name beside “Marker”, then save.";
    return $("marker").focus();
  }
  const wrong = everything.find((g) => g.some((a) => !isValid(entryOf(a).mark, a.exercise)));
  if (wrong) {
    $("alert").textContent = `This mark is not a number from 0 to ${wrong[0].exercise.points}. Correct it, then save.`;
    return show(wrong);
  }
  const rows = [["exercise", "student", "version", "out of", "mark", "comment", "marker", "saved", "replaces"]];
  for (const { key, exercise, work, version } of everything.flat()) {
    const edit = recall(key);
    if (!edit) continue;
    const mark = edit.mark.trim().replace(",", ".");
    // A comment that is a bare number would be taken for a mark in the wrong column.
    const comment = edit.comment.trim().replace(/^[\d.,]+$/, "($&)");
    rows.push([exercise.name, work.label, version, exercise.points, mark, comment, marker, edit.saved, edit.replaces]);
  }
  // The apostrophe keeps a spreadsheet from running text as a formula.
  const cell = (value) => `"${String(value).replace(/^\s*[=+\-@]./s, "'$&").replaceAll('"', '""')}"`;
  const text = "\ufeff" + rows.map((row) => row.map(cell).join(",") + "\r\n").join("");
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  const time = new Date().toISOString().slice(0, 19).replace(/\D/g, "");
  element("a", "", { href, download: `marks-${set.name}-${marker}-${time}.csv` }).click();
  remember("saved", `t${Math.max(Date.now(), clock)}`);
  savedAt = clock;
  $("alert").textContent = "";
  showProgress();
  if (!nextWaiting(group[0].exercise.groups)) show(nextWaiting(everything));
}

function start() {
  $("marker").value = recall("marker") ?? "";
  $("hide").checked = recall("hide") ?? false;
  $("mark").oninput = $("comment").oninput = keep;
  $("marker").oninput = () => remember("marker", $("marker").value);
  $("marker").onkeydown = (event) => void (event.key === "Enter" && save());
  $("save").onclick = save;
  $("hide").onchange = () => {
    remember("hide", $("hide").checked);
    show(group);
  };
  $("exercise").onchange = () => {
    const { groups } = set.exercises[$("exercise").selectedIndex];
    show(groups.find(isWaiting) ?? groups[0]);
  };
  $("which").onchange = () => show(group[0].exercise.groups[$("which").selectedIndex]);
  $("entry").onkeydown = (event) => {
    const { key, target } = event;
    const inMark = target === $("mark") && !(event.ctrlKey || event.metaKey || event.altKey);
    const step = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (key === "Enter" && !event.shiftKey && !event.isComposing) advance();
    else if (inMark && step) show(everything[everything.indexOf(group) + step]);
    else if (inMark && key === " ") $("comment").focus();
    else if (inMark && /^[a-z]$/.test(key)) reuse(LETTERS.indexOf(key));
    else return;
    event.preventDefault();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });
  addEventListener("storage", showEntry); // the page is open in another tab too
  addEventListener("beforeunload", (event) => {
    if (unstored.size && clock > savedAt) event.preventDefault();
  });
  addEventListener("error", (event) => {
    if (event.target !== $("mathjax")) return;
    $("alert").textContent =
      "The folder marking_files must be beside this page. Without it, formulas, pictures and files are missing.";
  }, true);
  document.addEventListener("formulas", () => {
    showWork();
    showSolution(true);
  });
  const place = everything.find((g) => g.some((answer) => answer.key === recall("place")));
  show(place ?? everything.find(isWaiting) ?? everything[0]);
}

if (everything.length) start();
else $("alert").textContent = "There is nothing to mark.";
