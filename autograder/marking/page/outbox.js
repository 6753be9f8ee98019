// Marks that the gradebook does not have yet. They stay in the browser until it does, and offline
// they are what is downloaded. An entry is { question, answer, version, seen, mark }, and has a
// `problem` once the server has refused it.

const outbox = {
  entries: new Map(kept.all("mark/").map((entry) => [`${entry.question}/${entry.answer}`, entry])),
  failure: "",
  sending: null,
  timer: null,
  downloaded: true,
  onChange() {},
  onReply() {},

  get(question, answer) {
    return this.entries.size ? this.entries.get(`${question}/${answer}`) : undefined;
  },

  /** Later changes to an unsaved mark replace what the marker first saw. */
  put(entry, delay = 0) {
    const earlier = this.get(entry.question, entry.answer);
    const whole = earlier ? { ...earlier, mark: entry.mark } : entry;
    if (offline && same(whole.mark, whole.seen)) this.drop(whole);
    else this.keep(whole);
    this.downloaded = false;
    this.sendAfter(delay);
  },

  keep(entry) {
    this.entries.set(`${entry.question}/${entry.answer}`, entry);
    kept.set(`mark/${entry.question}/${entry.answer}`, entry);
  },

  drop({ question, answer }) {
    this.entries.delete(`${question}/${answer}`);
    kept.set(`mark/${question}/${answer}`, undefined);
  },

  unsent() {
    return [...this.entries.values()].filter((entry) => !entry.problem);
  },

  sendAfter(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), delay);
  },

  /** Resolves when all is sent, or sending has failed. */
  send() {
    if (offline) return Promise.resolve();
    this.sending ??= this.sendAll().finally(() => (this.sending = null));
    return this.sending;
  },

  async sendAll() {
    while (this.unsent().length) {
      let failure = "";
      for (const question of new Set(this.unsent().map((entry) => entry.question))) {
        await this.sendFor(question).catch((error) => (failure = error.message));
      }
      this.failure = failure;
      this.onChange();
      if (failure) return this.sendAfter(2000);
    }
  },

  async sendFor(question) {
    const sent = this.unsent().filter((entry) => entry.question === question);
    const marker = $("marker").value.trim();
    const { outcomes, standings } = await call("Save", { question, marker, changes: sent });
    sent.forEach((entry, at) => {
      const latest = this.get(question, entry.answer);
      if (!latest) return;
      if (!["saved", "already"].includes(outcomes[at])) {
        this.keep({ ...latest, problem: outcomes[at], theirs: standings[entry.answer] });
      } else if (latest === entry) this.drop(entry);
      else this.keep({ ...latest, seen: entry.mark });
    });
    this.onReply(question, standings, outcomes);
  },

  download() {
    const marker = $("marker").value.trim();
    if (!marker) {
      $("marker").focus();
      return toast("First type your name, at the bottom right.");
    }
    const part = (name) => ({
      items: ownItemsOf(name),
      changes: this.unsent().filter((entry) => entry.question === name),
    });
    const questions = Object.fromEntries(Object.keys(offline.questions).map((n) => [n, part(n)]));
    const text = JSON.stringify({ format: offline.format, assignment, marker, questions });
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    element("a", { href, download: `${assignment}-marks-${marker}.json` }).click();
    this.downloaded = true;
  },
};

addEventListener("beforeunload", (event) => {
  if (outbox.entries.size && !(offline && outbox.downloaded)) event.preventDefault();
});
