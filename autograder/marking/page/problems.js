// Tells of marks that are not saved, and offers the ways out.

const SHOWN_PROBLEMS = 3;

function drawSaving() {
  const [all, unsent] = [outbox.entries.size, outbox.unsent().length];
  const failed = (outbox.failure && unsent) || all > unsent;
  const state = failed ? `${all} not saved` : all ? "Saving…" : "All saved";
  $("saving").textContent = offline ? `${counted(all, "mark")} given` : state;
  $("saving").className = failed ? "bad" : all ? "soft" : "good";
  const meanwhile = kept.works ? "They are kept in this browser." : "Keep this tab open.";
  const failure = `Not saved yet: ${counted(unsent, "mark")}. ${outbox.failure} ${meanwhile}`;
  const volatile = "This browser does not keep your marks. Download them before you close the tab.";
  const text = outbox.failure && unsent ? failure : offline && !kept.works ? volatile : "";
  $("failure").replaceChildren(...(text ? [element("p", {}, text)] : []));
  drawProblems();
}

let drawnProblems = "";
function drawProblems() {
  const groups = new Map();
  for (const entry of [...outbox.entries.values()].filter((each) => each.problem)) {
    const { question, problem, theirs, mark, answer } = entry;
    const key = JSON.stringify([question, problem, theirs, mark, problem === "changed" && answer]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(entry);
  }
  const shown = [...groups.values()].slice(0, SHOWN_PROBLEMS);
  const shape = JSON.stringify([shown, shown.length && [view.answer?.id, view.answer?.version]]);
  if (shape !== drawnProblems) $("problems").replaceChildren(...shown.map(problemLine));
  drawnProblems = shape;
}

function problemLine(entries) {
  const [{ question: name, answer, problem, theirs, mark, version }] = entries;
  const question = opened.get(name);
  const described = (each) =>
    `${question ? figure(question.score(each)) : "a mark"}${each.comment && ` and “${each.comment}”`}`;
  const cause = {
    conflict: () => `${theirs.by || "Someone"} gave ${described(theirs.mark)} first.`,
    changed: () =>
      `The answer or its points changed after you read it. It has ${described(theirs.mark)}.`,
    gone: () => "The submission is no longer in the gradebook.",
    invalid: () => "The mark has an item that was removed, or does not fit the points.",
  }[problem]();
  const who = entries.length > 1 ? counted(entries.length, "answer") : nameOf(answer);
  const isShown = view.question === question && view.answer?.id === answer;
  const isReread = problem === "changed" && isShown && view.answer.version !== version;

  const resolve = (replacement) => () => {
    for (const entry of entries) outbox.drop(entry);
    for (const entry of replacement ? entries : []) {
      const { question, answer, version, mark, theirs } = entry;
      outbox.put({ question, answer, version, mark, seen: theirs.mark, ...replacement });
    }
    if (view.question) view.showAgain();
  };
  return element(
    "p",
    {},
    element("strong", {}, `Not saved: ${name}, ${who}. `),
    `${cause} You gave ${described(mark)}.`,
    button("Look", () => openQuestion(name, answer), { hidden: isShown || problem === "gone" }),
    button(problem === "conflict" ? "Keep theirs" : "Discard mine", resolve(null)),
    button("Use mine", resolve(isReread ? { version: view.answer.version } : {}), {
      hidden: !(isReread || (problem === "conflict" && question)),
    }),
  );
}
