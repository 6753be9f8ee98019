// Sorts and searches the table of students. Only the rows on show are in the document,
// so the page stays quick for a large class. Without this script, it shows them all.
const PAGE = 100;
const table = document.querySelector("#roll");
const search = document.querySelector("#search");
const more = document.querySelector("#more");
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const students = [...table.tBodies[0].rows].map((row) => ({
  row,
  text: folded([...row.querySelectorAll("td:not(.number)")].map((cell) => cell.textContent).join(" ")),
  keys: [...row.cells].map((cell) => cell.dataset.key ?? cell.textContent.trim()),
}));

function show(limit = PAGE) {
  const words = folded(search.value).split(/\s+/);
  const found = students.filter(({ text }) => words.every((word) => text.includes(word)));
  const shown = found.slice(0, limit);
  table.tBodies[0].replaceChildren(...shown.map(({ row }) => row));
  document.querySelector("#count").textContent = found.length
    ? `Showing ${shown.length} of ${found.length}`
    : "No student matches.";
  more.hidden = shown.length === found.length;
}

function sortBy(header) {
  const column = header.cellIndex;
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const compare = header.classList.contains("number") ? (a, b) => a - b : collator.compare;
  students.sort((first, second) => {
    const [a, b] = [first.keys[column], second.keys[column]];
    // No score is not a zero: blanks go last in either direction.
    return a === "" || b === "" ? (a === "") - (b === "") : sign * compare(a, b);
  });
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  show();
}

headers.forEach((header) => header.addEventListener("click", () => sortBy(header)));
search.addEventListener("input", () => show());
more.addEventListener("click", () => show(Infinity));
addEventListener("beforeprint", () => show(Infinity));
search.hidden = false;
show();
table.classList.add("paged");
