// The second queue: grades that wait for a decision.

const decisions = {
  waiting: null,
  notices: [],
  current: null,
  ready: false, // The evidence is shown, and no decision is on its way.
  drafts: new Map(),

  /** What is being typed about a decision stays, for as long as that decision does. */
  async load(name = "Decisions", fields = {}) {
    const reply = await call(name, fields);
    const at = Math.max(this.waiting?.findIndex(({ id }) => id === this.current?.id) ?? 0, 0);
    Object.assign(this, reply);
    drawFrame();
    if (wanted) return;
    const isShown = !$("deciding").hidden && this.waiting.some(({ id }) => id === this.current?.id);
    return isShown ? this.drawList() : this.open(at);
  },

  open(at = 0) {
    showOnly("deciding");
    return this.show(this.waiting[at] ?? this.waiting.at(-1));
  },

  async show(decision) {
    this.drafts.set(this.current?.id, $("reason").value);
    Object.assign(this, { current: decision, ready: false });
    $("reason").value = (decision && this.drafts.get(decision.id)) ?? "";
    this.draw();
    $("evidence").replaceChildren(decision ? "" : "Nothing waits for a decision.");
    if (!decision) return;
    const html = await call("Evidence", { decision: decision.id });
    if (decision !== this.current) return;
    $("evidence").innerHTML = html;
    this.ready = true;
  },

  drawList() {
    const { current } = this;
    const about = ({ student, cells }) => [nameOf(student), ...cells.map(([n]) => n)].join(" · ");
    const entry = (each) => {
      const label = [each.title, element("small", {}, about(each))];
      const ariaCurrent = each.id === current?.id;
      return element(
        "li",
        {},
        button(label, () => this.show(each), { ariaCurrent }),
      );
    };
    $("waiting").replaceChildren(...this.waiting.map(entry));
    $("notices").replaceChildren(...this.notices.map((notice) => element("p", {}, notice)));
    $("case").textContent = current ? `${current.title}: ${about(current)}` : "";
  },

  draw() {
    const { current } = this;
    this.drawList();
    $("settling").hidden = !current;
    if (!current) return;
    const action = ([, label], at) =>
      button([element("kbd", {}, String(at + 1)), ` ${label}`], () => this.choose(at));
    const field = ([name, most]) => {
      const input = element("input", { name, required: true, inputMode: "decimal" });
      return element("label", {}, name, input, `/ ${most}`);
    };
    $("actions").replaceChildren(...current.actions.map(action));
    $("cells").replaceChildren(...current.cells.map(field));
    $("give").hidden = !current.cells.length;
  },

  move(step) {
    const decision =
      this.waiting[this.waiting.findIndex(({ id }) => id === this.current?.id) + step];
    if (decision) return this.show(decision);
  },

  choose(at) {
    const action = this.current?.actions[at];
    if (action) return this.settle(action[0]);
  },

  give() {
    const marks = {};
    for (const [at, [name, most]] of this.current.cells.entries()) {
      marks[name] = readNumber($("cells").querySelectorAll("input")[at].value);
      if (!(marks[name] >= 0 && marks[name] <= most)) return toast(`Give from 0 to ${most}.`);
    }
    return this.settle("mark", marks);
  },

  async settle(action, marks = {}) {
    if (!this.ready) return toast("Wait for the evidence.");
    const decision = this.current.id;
    this.ready = false;
    document.activeElement.blur();
    toast("Saving…");
    try {
      await this.load("Decide", { decision, action, marks, comment: $("reason").value });
      toast("Settled.");
    } catch (error) {
      this.ready = true;
      toast(`Not saved. ${error.message}`);
      this.load().catch(() => {});
    }
  },
};
