// The tabs above and the progress below.

const TALLY_MILLISECONDS = 250;
const opened = new Map(); // The questions that have been loaded, by name.
let questionNames = [];
let wanted = null; // The name of the open question. Null for the decisions.
const share = { number: 1, of: 1 };

function showOnly(id) {
  for (const part of ["loading", "marking", "deciding"]) $(part).hidden = part !== id;
}

function rememberPlace() {
  const place = { ...(wanted && { question: wanted }), share: `${share.number}/${share.of}` };
  history.replaceState(null, "", `#${new URLSearchParams(place)}`);
}

async function openQuestion(name, answer = null) {
  wanted = name;
  rememberPlace();
  showOnly("loading"); // No key may reach the answer that was shown.
  drawFrame();
  const question = await Question.named(name);
  if (opened.has(name) && !offline) await question.refresh().catch(() => {});
  opened.set(name, question);
  if (wanted !== name) return;
  showOnly("marking");
  await view.open(question, answer);
}

async function openDecisions() {
  wanted = null;
  showOnly("loading");
  drawFrame();
  if (decisions.waiting) await decisions.open();
  await decisions.load();
}

function progressOf(name) {
  const question = opened.get(name);
  if (!question || !(offline || name === wanted)) return Question.progress[name] ?? [0, 0];
  const done = question.answers.filter(({ id }) => question.earned(id) !== null);
  return [done.length, question.answers.length];
}

function nextQuestion() {
  const later = questionNames.slice(questionNames.indexOf(wanted) + 1);
  return later.find((each) => progressOf(each)[0] < progressOf(each)[1]);
}

function makeTabs() {
  const tab = (title, open) => button([title, element("small")], open);
  const tabs = questionNames.map((name) => tab(name, () => openQuestion(name)));
  $("tabs").replaceChildren(...tabs, ...(offline ? [] : [tab("Decisions", openDecisions)]));
}

let tallyTimer = null;

/** What counts the whole class is drawn a moment later, so that the next answer does not wait. */
function drawFrame() {
  drawSaving();
  tallyTimer ??= setTimeout(() => {
    tallyTimer = null;
    drawTabs();
    drawMap($("marking").hidden ? [] : view.list);
    if (view.question) rubricPanel.drawUses();
  }, TALLY_MILLISECONDS);
}

function drawTabs() {
  [...$("tabs").children].forEach((tab, at) => {
    const name = questionNames[at] ?? null;
    const [done, all] = name ? progressOf(name) : [];
    const waiting = decisions.waiting ? `${decisions.waiting.length} waiting` : "…";
    const text = name ? `${done}/${all}` : waiting;
    tab.ariaCurrent = name === wanted;
    if (tab.lastChild.textContent === text) return;
    const bar = name ? [element("i", { style: `--done: ${(100 * done) / (all || 1)}%` })] : [];
    tab.lastChild.replaceChildren(...bar, text);
  });
}

/** A stripe for each answer: the greener, the higher its score. */
function drawMap(list) {
  const [map, { question }] = [$("map"), view];
  const earned = list.map(({ id }) => question.earned(id));
  Object.assign(map, { width: map.clientWidth * devicePixelRatio, height: 18 });
  const [pen, step] = [map.getContext("2d"), map.width / list.length];
  const width = step > 5 ? step - 2 : step * Math.ceil(1 / step);
  for (let at = 0; at < list.length; at += Math.ceil(1 / step)) {
    const score = earned[at];
    const hue = Math.round(20 + (135 * score) / (question.maxScore || 1));
    pen.fillStyle = score === null ? "rgb(128 140 160 / 25%)" : `hsl(${hue} 42% 54%)`;
    pen.fillRect(at * step, 4, width, 9);
  }
  pen.fillStyle = "#3b6ff0";
  const here = list.indexOf(view.answer);
  if (here >= 0) pen.fillRect(here * step, 15, Math.max(width, 6), 3);
  const left = earned.filter((score) => score === null).length;
  $("progress").textContent = list.length ? `${list.length - left} marked, ${left} to go` : "";
}
