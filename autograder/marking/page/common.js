// The scripts of this folder are joined into one module, in the order that page_html.py gives.

const $ = (id) => document.getElementById(id);
const { assignment, identity, offline } = JSON.parse($("data").textContent);

/** Strings among the children stay text. Only `innerHTML` from the server is markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (label, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, ...[label].flat());
const rounded = (number) => Math.round(number * 1e6) / 1e6;
const figure = (score) => (score === null ? "no score" : String(rounded(score)));
const signed = (points) => `${points < 0 ? "−" : points ? "+" : ""}${Math.abs(rounded(points))}`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** NaN unless it is a plain number. A decimal comma will do. */
function readNumber(text) {
  const plain = text.trim().replace(",", ".").replace(/^[−–]/, "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

let toastTimer;
function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").hidden = true), 5000);
}

/** What outlives the tab. A browser may forbid that, or be full. */
const kept = {
  prefix: `autograder/1/${identity}/`,
  works: true,
  set(key, value) {
    try {
      if (value === undefined) localStorage.removeItem(this.prefix + key);
      else localStorage.setItem(this.prefix + key, JSON.stringify(value));
    } catch {
      this.works = false;
    }
  },
  all(start) {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix + start));
      return keys.map((key) => JSON.parse(localStorage.getItem(key)));
    } catch {
      this.works = false;
      return [];
    }
  },
};

let names = {};
const nameOf = (id) => names[id] ?? `Student ${id.slice(0, 6)}`;
