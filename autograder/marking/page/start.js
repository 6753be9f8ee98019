// Keys, buttons and the first load.

const POLL_MILLISECONDS = 4000;
const MOST_SHARES = 8;

const markingKeys = {
  Enter: () => view.next(),
  ArrowRight: () => view.forward(),
  ArrowLeft: () => view.back(),
  a: () => view.again(),
  c: () => $("comment").focus(),
  e: () => $("together").click(),
  k: () => view.confirm(),
  n: () => rubricPanel.open(),
  s: () => $("score").focus(),
  u: () => view.undo(),
};
const decidingKeys = {
  ArrowRight: () => decisions.move(1),
  ArrowLeft: () => decisions.move(-1),
  c: () => $("reason").focus(),
  s: () => $("cells").querySelector("input")?.focus(),
};

function actionFor(event) {
  const isMarking = !$("marking").hidden;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.ctrlKey || event.metaKey) return isMarking && key === "z" && markingKeys.u;
  if (event.altKey || !$("loading").hidden) return null;
  if (event.repeat && !key.startsWith("Arrow")) return () => {};
  if (key === "Enter" && event.target.matches("button, summary, a")) return null;
  // The top row counts on every layout, also where its digits need Shift.
  const digit = /^\d$/.test(key) ? key : /^Digit(\d)$/.exec(event.code)?.[1];
  const at = (Number(digit) + 9) % 10;
  if (digit) return isMarking ? () => view.toggle(at) : () => decisions.choose(at);
  return (isMarking ? markingKeys : decidingKeys)[key];
}

function keyInField(event) {
  const { key, target } = event;
  if (key === "Escape") {
    if (target.form === $("item-form")) rubricPanel.close();
    target.blur();
  } else if (key === "Enter" && target === $("score")) {
    if (!view.setScore(target.value)) return target.select();
    target.blur();
    view.next();
  } else if (key === "Enter" && target === $("comment") && (event.ctrlKey || event.metaKey)) {
    target.blur();
    view.next();
  } else if (key === "Enter" && target === $("marker")) target.blur();
}

addEventListener("keydown", (event) => {
  if (event.isComposing || !event.key) return;
  if (event.target.matches("textarea, select, input:not([type=checkbox])"))
    return keyInField(event);
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

// After a click, Enter must not press the same thing again.
addEventListener("click", (event) => {
  if (event.detail && document.activeElement.matches("button, summary"))
    document.activeElement.blur();
});
addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message);
  if (!$("loading").hidden) $("loading").textContent = event.reason.message;
});

const clicks = {
  "add-item": markingKeys.n,
  "item-cancel": () => rubricPanel.close(),
  "item-remove": () => rubricPanel.remove(),
  again: markingKeys.a,
  back: markingKeys.ArrowLeft,
  download: () => outbox.download(),
  filter: () => view.open(view.question),
  next: markingKeys.Enter,
  skip: markingKeys.ArrowRight,
  undo: markingKeys.u,
  map({ offsetX, target }) {
    const answer = view.list[Math.floor((offsetX / target.clientWidth) * view.list.length)];
    if (answer && !$("marking").hidden) view.go(answer);
  },
};
for (const id in clicks) $(id).addEventListener("click", clicks[id]);

const submitted = (action) => (event) => {
  event.preventDefault();
  action();
};
$("item-form").onsubmit = submitted(() => rubricPanel.submit());
$("give").onsubmit = submitted(() => decisions.give());
$("comment").oninput = () => view.setComment($("comment").value);
$("score").onfocus = () => $("score").select();
$("score").onchange = () => view.setScore($("score").value);
$("score").onblur = () => view.draw();
$("together").onchange = () => view.showAgain();
$("marker").onchange = () => kept.set("marker", $("marker").value);

$("share").onchange = () => {
  [share.number, share.of] = $("share").value.split("/").map(Number);
  $("share").blur();
  if (wanted) openQuestion(wanted);
};
$("names").onchange = async () => {
  names = $("names").checked ? await call("Names") : {};
  $("find").hidden = !$("names").checked;
  $("students").replaceChildren(...Object.values(names).map((name) => new Option(name)));
  if (wanted) view.draw();
  else decisions.drawList();
};
$("find").onchange = () => {
  const typed = $("find").value.trim().toLowerCase();
  const has = ({ id }) => names[id]?.toLowerCase().includes(typed);
  const answers = (wanted && typed && view.question.answers.filter(has)) || [];
  const exact = answers.find(({ id }) => names[id].toLowerCase() === typed);
  if (!exact && answers.length !== 1) return toast(`${counted(answers.length, "student")} found.`);
  $("find").value = "";
  $("find").blur();
  view.go(exact ?? answers[0]);
};

outbox.onChange = () => (view.question ? view.draw() : drawSaving());
outbox.onReply = async (name, standings, outcomes) => {
  const question = opened.get(name);
  question?.noteSaved(standings);
  if (!outcomes.includes("changed")) return;
  await (question === view.question ? view.reload() : question?.load());
};

/** Brings in what other markers, the formgrader and `grade` have done. */
async function poll() {
  const { question } = view;
  if (question && wanted && !document.hidden) {
    try {
      await question.refresh();
      const isTyping = document.activeElement.matches("textarea, input");
      if (question === view.question && question.size !== question.answers.length && !isTyping) {
        await view.reload();
      }
      view.draw();
    } catch {
      // Saving reports the failure, if there is anything to save.
    }
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

function offerShares(chosen) {
  $("share").append(new Option("The whole class", "1/1"));
  for (let of = 2; of <= MOST_SHARES; of++) {
    for (let n = 1; n <= of; n++) $("share").append(new Option(`Part ${n} of ${of}`, `${n}/${of}`));
  }
  $("share").value = chosen;
  $("share").value ||= "1/1";
  [share.number, share.of] = $("share").value.split("/").map(Number);
}

async function start() {
  const place = new URLSearchParams(location.hash.slice(1));
  offerShares(place.get("share"));
  [$("marker").value = ""] = kept.all("marker");
  const { questions, progress } = await call("Overview");
  questionNames = questions;
  Question.progress = progress;
  for (const name of offline ? questions : []) opened.set(name, await Question.named(name));
  makeTabs();
  await outbox.send();
  const unfinished = questions.find((name) => progressOf(name)[0] < progressOf(name)[1]);
  const first =
    questions.find((name) => name === place.get("question")) ?? unfinished ?? questions[0];
  await (first ? openQuestion(first) : openDecisions());
  if (offline) return;
  setTimeout(poll, POLL_MILLISECONDS);
  if (first) await decisions.load().catch(() => {}); // Opening its tab tries again.
}

start();
