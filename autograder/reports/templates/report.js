// Sorts and searches the table of students. Only the rows on show are in the document,
// so the page stays quick for a large class. Without this script, it shows them all.
const PAGE = 100;
const table = document.querySelector("#roll");
const search = document.querySelector("#search");
const more = document.querySelector("#more");
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });
// The search and the order are kept with the browser's history, so that Back restores them.
const view = { ...history.state };
const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ı: "i", æ: "ae", œ: "oe", þ: "th", ß: "ss" };
const folded = (text) =>
  text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/./gu, (c) => PLAIN[c] ?? c);
const students = [...table.tBodies[0].rows].map((row) => ({
  row,
  name: folded(`${row.cells[0].textContent} ${row.cells[0].dataset.members ?? ""}`),
  status: row.cells[2].textContent,
  faults: [...row.querySelectorAll("[data-exercise]")].map((span) => ({
    exercise: folded(span.dataset.exercise),
    text: folded(span.textContent),
  })),
  keys: [...row.cells].map((cell) => cell.dataset.key ?? cell.textContent.trim()),
}));
const exercises = headers.filter((h) => "exercise" in h.dataset).map((h) => folded(h.textContent));
const statuses = new Set(["late", ...students.flatMap(({ status }) => status.split(", "))]);

// A word must start a word of the row, except in scripts that put no spaces between them.
function starting(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(/^[a-z]/.test(word) ? `(?<![a-z])${literal}` : literal);
}

// A status is looked for among statuses only. An exercise narrows the mistakes to its own.
function matching(query) {
  const words = folded(query).split(/\s+/);
  const named = exercises.filter((exercise) => words.includes(exercise));
  const tests = words.map((word) => [statuses.has(word), starting(word)]);
  return students.filter(({ name, status, faults }) => {
    const chosen = faults.filter(({ exercise }) => !named.length || named.includes(exercise));
    const all = [name, status, ...chosen.map(({ text }) => text)].join(" ");
    return tests.every(([isStatus, pattern]) => pattern.test(isStatus ? status : all));
  });
}

function show(limit = PAGE) {
  const found = matching(search.value);
  const shown = found.slice(0, limit);
  table.tBodies[0].replaceChildren(...shown.map(({ row }) => row));
  document.querySelector("#count").textContent = found.length
    ? `Showing ${shown.length} of ${found.length}`
    : "No student matches.";
  more.hidden = shown.length === found.length;
  Object.assign(view, { query: search.value, limit });
  history.replaceState(view, "");
}

function sortBy(column, sign) {
  const header = headers[column];
  const compare = header.classList.contains("number") ? (a, b) => a - b : collator.compare;
  students.sort((first, second) => {
    const [a, b] = [first.keys[column], second.keys[column]];
    // No score is not a zero: blanks go last in either direction.
    return a === "" || b === "" ? (a === "") - (b === "") : sign * compare(a, b);
  });
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  Object.assign(view, { column, sign });
}

headers.forEach((header, column) =>
  header.addEventListener("click", () => {
    sortBy(column, view.column === column ? -view.sign : 1);
    show();
  }),
);
addEventListener("hashchange", () => history.replaceState(view, ""));
search.addEventListener("input", () => show());
more.addEventListener("click", () => show(Infinity));
addEventListener("beforeprint", () => show(Infinity));
// Jupyter serves a file only with the query that it put into this page's own address.
const { protocol, search: pass } = new URL(document.baseURI);
if (protocol !== "file:" && pass.startsWith("?_xsrf=")) {
  document.querySelectorAll('a[href^="../"]').forEach((link) => (link.search = pass));
}
search.hidden = false;
search.value = view.query ?? "";
if (view.column in headers) sortBy(view.column, view.sign);
show(view.limit);
table.classList.add("paged");
