// The list of items, and the form that adds or changes one.

const rubricPanel = {
  editing: null, // The item as it was when the form opened.
  drawn: null,

  draw() {
    const { question, mark } = view;
    const shape = JSON.stringify([question.name, question.rubric]);
    if (shape !== this.drawn) $("rubric").replaceChildren(...question.rubric.map(this.row, this));
    this.drawn = shape;
    $("rubric")
      .querySelectorAll(".apply")
      .forEach((apply, at) => {
        apply.ariaPressed = Boolean(mark?.items.includes(question.rubric[at].item.id));
      });
  },

  drawUses() {
    const uses = this.uses();
    for (const count of $("rubric").querySelectorAll(".uses")) {
      count.textContent = uses[count.value] ? `${uses[count.value]}×` : "";
    }
  },

  uses() {
    const uses = {};
    for (const { id } of view.question.answers) {
      for (const item of view.question.markOf(id).items) uses[item] = (uses[item] ?? 0) + 1;
    }
    return uses;
  },

  row({ item, html }, at) {
    const tone = item.points > 0 ? "good" : item.points < 0 ? "bad" : "soft";
    const parts = [
      element("kbd", { hidden: at > 9 }, String((at + 1) % 10)),
      element("span", { className: "rendered", innerHTML: html }),
      element("strong", { className: tone }, signed(item.points)),
    ];
    const title = "Review the answers with this item";
    const hidden = Boolean(offline) && !ownItems.has(item.id);
    return element(
      "li",
      {},
      button(parts, () => view.toggle(at), { className: "apply" }),
      button("", () => view.review(item), { className: "uses", value: item.id, title }),
      button("Edit", () => this.open(item), { className: "edit", hidden }),
    );
  },

  open(item = null) {
    this.editing = item;
    const uses = item ? (this.uses()[item.id] ?? 0) : 0;
    $("item-sentence").value = item?.sentence ?? "";
    $("item-points").value = item?.points ?? "";
    $("item-effect").textContent = item
      ? `A change reaches every answer with this item: ${uses} so far.`
      : "Negative points are a deduction.";
    $("item-remove").hidden = !item || Boolean(offline && uses);
    $("item-form").hidden = false;
    $("add-item").hidden = true;
    $("item-sentence").focus();
  },

  close() {
    document.activeElement.blur();
    $("item-form").hidden = true;
    $("add-item").hidden = false;
  },

  submit() {
    const points = readNumber($("item-points").value);
    const sentence = $("item-sentence").value.trim().replace(/\s+/g, " ");
    const most = view.question.maxScore;
    if (!sentence) return toast("An item needs a sentence.");
    if (!(Math.abs(points) <= most)) return toast(`Give points from −${most} to ${most}.`);
    const id = this.editing?.id ?? crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
    return this.change({ id, sentence, points });
  },

  remove() {
    const uses = counted(this.uses()[this.editing.id] ?? 0, "answer");
    const warning = `Take this item and its points from ${uses}? That cannot be undone.`;
    if (confirm(warning)) return this.change(null);
  },

  async change(item) {
    const { question } = view;
    if ($("item-form").inert) return;
    $("item-form").inert = true;
    try {
      await outbox.send();
      await question.refresh("ChangeItem", { seen: this.editing, item });
      if (!item) Object.assign(view, { undoable: [], last: null });
      this.close();
      view.showAgain();
    } catch (error) {
      toast(`The item was not saved. ${error.message}`);
    } finally {
      $("item-form").inert = false;
    }
  },
};
