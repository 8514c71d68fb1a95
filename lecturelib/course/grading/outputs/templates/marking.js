// Each keystroke is kept in the browser's storage. "Save marks" writes it all to a file that
// `lecturelib grade` merges into marks.csv. The next page then knows those edits as `merged`.
const $ = (id) => document.getElementById(id);
const set = JSON.parse($("set").textContent);
const works = [...document.querySelectorAll("script.work")].map((s) => JSON.parse(s.textContent));
const LETTERS = "abcdefghijklmnopqrstuvwxyz";

const PREFIX = `lecturelib ${set.name} `;
const unstored = new Map();
function recall(key) {
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}
function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
    $("alert").textContent = "This browser cannot keep what you type. Save before you leave.";
  }
}

function element(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}
function keyButton(key, text, onclick) {
  const button = element("button", ` ${text}`, { tabIndex: -1, title: text, onclick });
  if (key) button.prepend(element("kbd", key));
  return button;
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

// What was typed for another version of an answer is offered again, and never applied unasked.
const earlier = new Map();
function findEarlier() {
  try {
    const present = new Set(everything.flat().map((answer) => PREFIX + answer.key));
    for (const key of Object.keys(localStorage).filter((k) => k.startsWith(PREFIX) && !present.has(k))) {
      const [name, worth, , ...label] = key.slice(PREFIX.length).split(" ");
      const [edit, whose] = [recall(key.slice(PREFIX.length)), `${name} ${label.join(" ")}`];
      if (edit?.saved > (earlier.get(whose)?.saved ?? "")) earlier.set(whose, { ...edit, worth });
    }
  } catch {} // `remember` says that there is no storage
}

function unmerged(answer) {
  const edit = recall(answer.key);
  return edit && !answer.merged.some((saved) => saved === edit.saved) ? edit : null;
}
function entryOf(answer) {
  const mark = answer.verdict === "marked" ? String(answer.points) : "";
  return unmerged(answer) ?? { mark, comment: answer.comment ?? "" };
}
const decimal = (mark) => mark.trim().replace(",", ".");
const isAutomatic = (answer) => answer.points !== null && answer.verdict !== "marked";
function faultOf(mark, { points }) {
  if (!/^(\d+\.?\d*|\.\d+)?$/.test(decimal(mark))) return `A mark is a number from 0 to ${points}. Words go in the comment.`;
  return +decimal(mark) > points ? `${mark} is more than the maximum, which is ${points}.` : "";
}
function isWaiting(group) {
  return group.some((answer) => {
    const { mark } = entryOf(answer);
    return mark.trim() ? faultOf(mark, answer.exercise) : !isAutomatic(answer);
  });
}
function lacksReason([answer]) {
  const { mark = "", comment = "" } = unmerged(answer) ?? {};
  return mark.trim() && +decimal(mark) < answer.exercise.points && !comment.trim() && !answer.explained;
}

let group, previous;
let comments = [];
let choices = [];

function nameOf(answers, most) {
  const names = answers.map(({ work }) => ($("hide").checked ? `Student ${work.alias}` : work.authors));
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join("; ") + more;
}

// One word of a name must match in case too, so that a student called Max does not hide `max`.
function hideNames(root, { names, words }) {
  if (!$("hide").checked) return;
  const literal = (name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const quoted = (name) => (/^(.|\d{1,4})$/.test(name) ? `(?<=[“"'])` : "") + literal(name);
  const any = (list) => `(?<![\\p{L}\\p{N}])(${list.sort((a, b) => b.length - a.length).map(quoted).join("|") || "(?!)"})(?![\\p{L}\\p{N}])`;
  const patterns = [/(?<=STUDENT_ID *= *)[^\s=].*/g, RegExp(any(names), "giu"), RegExp(any(words), "gu")];
  for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    const node = walker.currentNode;
    if (node.parentElement.closest(".answer, li pre") && !node.parentElement.closest(".math")) {
      node.data = patterns.reduce((text, pattern) => text.replace(pattern, "[hidden]"), node.data);
    }
  }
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
  const fault = reusing() ? "" : faultOf($("mark").value, exercise);
  const automatic = isAutomatic(group[0]) ? `. Scored automatically: ${group[0].points}` : "";
  $("mark").ariaInvalid = Boolean(fault);
  $("worth").textContent = fault || (reusing() ? `Enter adds “${reusing()[0]}”` : `out of ${exercise.points}${automatic}`);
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
  const buttons = comments.map(([text, mark], n) => keyButton(LETTERS[n], `${mark && `(${mark}) `}${text}`, () => reuse([text, mark])));
  $("reuse").replaceChildren(...buttons);
}

// No word or number starts with one of these keys, so typing one settles nothing.
function showChoices() {
  const [answer, spare] = [group[0], [..."=!?%"]];
  const { exercise, witnesses, work } = answer;
  const marks = [exercise.points, 0, ...witnesses.map(([, points]) => points ?? 0)];
  choices = [...new Set(exercise.written || isAutomatic(answer) ? [] : marks)].map((mark, n) => {
    const sources = witnesses.filter(([, points]) => points === mark).map(([source]) => source).join(", ");
    return { key: "*/"[n] ?? spare.shift(), mark, text: `Give ${mark}${sources && ` (${sources})`}` };
  });
  const old = answer.verdict !== "marked" && earlier.get(`${exercise.name} ${work.label}`);
  if (old?.mark || old?.comment) {
    const text = `You typed this for an earlier version: ${old.mark || "no mark"} out of ${old.worth}. ${old.comment}`;
    choices.push({ ...old, key: spare.shift(), text, mark: +old.worth === exercise.points ? old.mark : "" });
  }
  $("choices").replaceChildren(...choices.map((choice) => keyButton(choice.key, choice.text, () => settle(choice))));
}

function fileItem(file, n) {
  const name = $("hide").checked ? `File ${n + 1} (${file.kind})` : file.name;
  const item = element("li", file.error ? `${name} cannot be read. ${$("hide").checked ? "" : file.error}` : "");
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
  parts.push(rendered(answer.cause), rendered(answer.html));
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
    hideNames(rest, work);
    typeset(rest);
  }, { once: true });
  $("work").replaceChildren(...parts, rest);
  $("work").scrollTop = 0;
  hideNames($("work"), work);
  typeset($("work"));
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
  ({ mark: $("mark").value, comment: $("comment").value } = entryOf(group.find(unmerged) ?? group[0]));
  showProgress();
}

function show(next) {
  if (!next) return;
  if (next !== group) [previous, group] = [group, next];
  remember("place", group[0].key);
  showWork();
  showSolution();
  showComments();
  showChoices();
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
  for (const answer of group) remember(answer.key, { ...edit, replaces: answer.seen });
  showProgress();
}

// The comment whose letter is in the mark box, alone or after a mark.
const reusing = () => comments[LETTERS.indexOf($("mark").value.match(/^[\d.,]*([a-z])$/)?.[1])];
function reuse([text, mark]) {
  if (!$("comment").value.includes(text)) $("comment").value = `${$("comment").value} ${text}`.trim();
  $("mark").value = $("mark").value.replace(/^([\d.,]*)[a-z]$/, "$1") || mark;
  keep();
  $("mark").focus();
  $("mark").select();
}

const following = (groups, test = isWaiting) => [...groups.slice(groups.indexOf(group) + 1), ...groups].find(test);

// A finished exercise ends at the button, so that no typed mark runs on into the next one.
function advance(groups = group[0].exercise.groups) {
  if (faultOf($("mark").value, group[0].exercise)) return $("mark").select();
  if ($("mark").value.trim() && isWaiting(group)) keep(); // a twin has joined the group
  if (following(groups)) show(following(groups));
  else $("save").focus();
}

function settle({ mark, comment = $("comment").value }) {
  [$("mark").value, $("comment").value] = [mark, comment];
  keep();
  if (mark !== "") advance(group[0].exercise.written ? undefined : everything.filter(([a]) => !a.exercise.written));
}

function save() {
  const marker = $("marker").value.trim();
  if (!marker) {
    $("alert").textContent = "Type your name beside “Marker”, then save.";
    return $("marker").focus();
  }
  const wrong = everything.find((g) => g.some((a) => faultOf(entryOf(a).mark, a.exercise)));
  if (wrong) {
    $("alert").textContent = "Nothing was saved. Correct this mark, then save.";
    return show(wrong);
  }
  const rows = [["exercise", "student", "version", "out of", "mark", "comment", "marker", "saved", "replaces"]];
  for (const { key, exercise, work, version } of everything.flat()) {
    const edit = recall(key);
    if (!edit) continue;
    // A comment that is a bare number would be taken for a mark in the wrong column.
    const comment = edit.comment.trim().replace(/^[\d.,]+$/, "($&)");
    rows.push([exercise.name, work.label, version, exercise.points, decimal(edit.mark), comment, marker, edit.saved, edit.replaces]);
  }
  // The apostrophe keeps a spreadsheet from running text as a formula.
  const cell = (value) => `"${String(value).replace(/^\s*[=+\-@]./s, "'$&").replaceAll('"', '""')}"`;
  const csv = "\ufeff" + rows.map((row) => row.map(cell).join(",") + "\r\n").join("");
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  const time = new Date().toISOString().slice(0, 19).replace(/\D/g, "");
  element("a", "", { href, download: `marks-${set.name}-${marker}-${time}.csv` }).click();
  remember("saved", `t${Math.max(Date.now(), clock)}`);
  savedAt = clock;
  const bare = everything.filter(lacksReason).length;
  const text = `Saved. Marks that take points off with no comment, so that the student gets no reason: ${bare}. `;
  const onclick = () => (show(following(everything, lacksReason)), $("comment").focus());
  $("alert").replaceChildren(...(bare ? [text, element("button", "Show the next one", { onclick })] : []));
  showProgress();
  if (!following(group[0].exercise.groups)) show(following(everything));
}

function start() {
  findEarlier();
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
    // Text that is being typed, such as "1/2", holds no command.
    const isFresh = target === $("mark") && target.selectionEnd - target.selectionStart === target.value.length;
    const choice = isFresh && !event.ctrlKey && !event.metaKey && choices.find((each) => each.key === key);
    if (key === "Enter" && inMark && reusing()) reuse(reusing());
    if (key === "Enter" && !event.shiftKey && !event.isComposing) advance();
    else if (choice) event.repeat || settle(choice);
    else if (inMark && step) show(everything[everything.indexOf(group) + step]);
    else if (inMark && key === " ") $("comment").focus();
    else return;
    event.preventDefault();
  };
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") show(previous);
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });
  addEventListener("storage", showEntry); // the page is open in another tab too
  addEventListener("beforeunload", (event) => {
    if (unstored.size && clock > savedAt) event.preventDefault();
  });
  document.addEventListener("formulas", () => {
    showWork();
    showSolution(true);
  });
  const place = everything.find((g) => g.some((answer) => answer.key === recall("place")));
  show(place ?? everything.find(isWaiting) ?? everything[0]);
}

addEventListener("error", (event) => {
  if (event.target !== $("mathjax")) return;
  $("alert").textContent =
    "The folder marking_files must be beside this page. Without it, formulas, pictures and files are missing.";
}, true);
// While a page from the disk is still loading, Chromium may give it an empty storage.
if (everything.length) addEventListener("load", start);
else $("alert").textContent = "There is nothing to mark.";
