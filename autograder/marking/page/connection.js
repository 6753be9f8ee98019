// `call` asks the server, or answers from the file itself when marking offline.

async function askServer(name, fields = {}) {
  const headers = { "X-Token": new URLSearchParams(location.search).get("token") };
  const body = JSON.stringify({ call: name, ...fields });
  const signal = AbortSignal.timeout(name === "Save" ? 20_000 : 300_000);
  const response = await fetch("/", { method: "POST", headers, body, signal }).catch(() => {
    throw new Error("`autograder mark` does not answer. If it has stopped, start it again.");
  });
  if (response.status >= 500) throw new Error("`autograder mark` failed. Its terminal says why.");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** The items that were added offline, as { question, item, added }. */
const ownItems = new Map(kept.all("item/").map((own) => [own.item.id, own]));
const ownItemsOf = (question) =>
  [...ownItems.values()]
    .filter((own) => own.question === question)
    .sort((one, other) => one.added - other.added)
    .map((own) => own.item);

const fromFile = {
  Overview: () => ({ questions: Object.keys(offline.questions), progress: {} }),
  Order: ({ question }) => offline.questions[question].order,
  Preview: () => "",
  Answers({ question, answers }) {
    return Object.fromEntries(answers.map((id) => [id, offline.questions[question].answers[id]]));
  },
  Standings({ question }) {
    const { rubric, standings } = offline.questions[question];
    const asText = (item) => ({ item, html: element("p", {}, item.sentence).outerHTML });
    return { rubric: [...rubric, ...ownItemsOf(question).map(asText)], standings, progress: {} };
  },
  ChangeItem({ question, seen, item }) {
    const { id } = item ?? seen;
    const own = item ? { question, item, added: ownItems.get(id)?.added ?? Date.now() } : undefined;
    if (own) ownItems.set(id, own);
    else ownItems.delete(id);
    kept.set(`item/${id}`, own);
    return this.Standings({ question });
  },
};

const call = offline ? async (name, fields) => fromFile[name](fields) : askServer;
