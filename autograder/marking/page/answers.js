// Moving through a question's answers, and marking the one that is shown.

const view = {
  question: null,
  list: [], // The marker's share of the answers, or those with one item.
  reviewed: null, // That item.
  answer: null,
  targets: [], // The answers that get the mark: this one, and the equal ones.
  equal: [], // The answers that are equal to this one, and have its mark.
  mark: null, // As the marker sees it, whatever others save meanwhile. Null while fetching.
  last: null,
  trail: [],
  undoable: [],

  open(question, answer = null) {
    if (question !== this.question) {
      Object.assign(this, { trail: [], last: null, answer: null, mark: null });
      rubricPanel.close();
    }
    Object.assign(this, { question, reviewed: null });
    for (const part in question.reference) $(part).innerHTML = question.reference[part];
    this.list = question.answers.filter(({ id }) => inShare(id));
    const waiting = this.list.find(({ id }) => question.earned(id) === null);
    return this.show(question.answers.find(({ id }) => id === answer) ?? waiting ?? this.list[0]);
  },

  async reload() {
    const { question } = this;
    await question.load();
    if (question !== this.question) return;
    this.trail = [];
    await this.open(question, this.answer?.id);
  },

  review(item) {
    const has = ({ id }) => this.question.markOf(id).items.includes(item.id);
    if (!this.question.answers.some(has)) return;
    Object.assign(this, { reviewed: item, list: this.question.answers.filter(has), trail: [] });
    this.show(this.list[0]);
  },

  async show(answer) {
    const { question } = this;
    if (this.mark && question.score(this.mark) !== null && !this.mark.recheck) {
      if (answer !== this.answer) this.last = this.mark;
    }
    Object.assign(this, { answer, mark: null, targets: [] });
    if (answer && !question.shown.has(answer.id)) {
      $("answer").replaceChildren();
      await question.fetch([answer]).catch((error) => toast(error.message));
      if (answer !== this.answer) return;
    }
    const shown = answer && question.shown.get(answer.id);
    if (shown) $("answer").innerHTML = shown.html;
    else $("answer").replaceChildren(element("p", { className: "empty" }, this.inPlaceOfAnswer()));
    $("answer").parentElement.scrollTop = 0;
    if (shown) this.begin(shown);
    $("comment").value = this.mark?.comment ?? "";
    $("comment").disabled = $("score").disabled = !shown;
    this.preview();
    this.draw();
    this.lookAhead();
  },

  inPlaceOfAnswer() {
    if (this.answer) return "The answer could not be fetched. Enter tries again.";
    const onward = nextQuestion() ? ` Enter opens ${nextQuestion()}.` : "";
    return `Nothing is left to mark here.${onward}`;
  },

  /** An answer that changed after the class was put in order is equal to no other. */
  begin({ version }) {
    const { question, answer } = this;
    if (version !== answer.version) {
      answer.equal.splice(answer.equal.indexOf(answer), 1);
      Object.assign(answer, { version, equal: [answer] });
    }
    this.mark = question.markOf(answer.id);
    const alike = ({ id }) => same(question.markOf(id), this.mark) && inShare(id);
    this.equal = answer.equal.filter((other) => other === answer || alike(other));
    this.targets = $("together").checked ? this.equal : [answer];
  },

  showAgain() {
    return this.show(this.answer);
  },

  /** The other answers, from this one on and round again. */
  following() {
    const [at, targets] = [this.list.indexOf(this.answer), new Set(this.targets)];
    const round = this.list.slice(at + 1).concat(this.list.slice(0, Math.max(at, 0)));
    return round.filter((answer) => !targets.has(answer));
  },

  /** The first of those that need a mark, with one for each run of equal answers. */
  upcoming(most) {
    const found = [];
    for (const each of this.following()) {
      if (!this.reviewed && this.question.earned(each.id) !== null) continue;
      if ($("together").checked && each.equal === found.at(-1)?.equal) continue;
      if (found.push(each) === most) break;
    }
    return found;
  },

  async lookAhead() {
    const { question, answer } = this;
    const [upcoming, following] = [this.upcoming(FETCHED_AT_ONCE), this.following()];
    const ahead = [...upcoming, ...following.slice(0, 5)];
    const soon = [...upcoming.slice(0, FETCHED_AT_ONCE / 2), ...following.slice(0, 2)];
    if (soon.some(({ id }) => !question.shown.has(id))) {
      await question.fetch([...new Set(ahead)])?.catch(() => {});
    }
    if (answer !== this.answer) return;
    const html = question.shown.get(upcoming[0]?.id)?.html;
    $("coming").hidden = !html;
    $("coming").lastElementChild.innerHTML = html ?? "";
  },

  go(answer) {
    if (this.answer) this.trail.push(this.answer);
    return this.show(answer);
  },

  next() {
    if (this.answer && !this.mark) return this.showAgain();
    const [answer] = this.upcoming(1);
    if (answer) return this.go(answer);
    if (!this.answer) return nextQuestion() && openQuestion(nextQuestion());
    if (this.question.earned(this.answer.id) === null)
      return toast("This is the last one to mark.");
    return this.go(null);
  },

  forward() {
    const [answer] = this.following();
    if (answer) return this.go(answer);
  },

  back() {
    const before = this.list.slice(0, Math.max(this.list.indexOf(this.answer), 0));
    while (this.trail.length && this.trail.at(-1) === this.answer) this.trail.pop();
    const answer = this.trail.pop() ?? before.findLast((each) => !this.targets.includes(each));
    if (answer) return this.show(answer);
  },

  /** A run of changes of one `kind`, such as typing, is undone at once. */
  give(mark, kind = null) {
    const { question, answer, targets } = this;
    const top = this.undoable.at(-1);
    if (kind && top?.kind === kind && top.targets === targets) top.after = mark;
    else this.undoable.push({ question, answer, targets, before: this.mark, after: mark, kind });
    putMarks(question, targets, this.mark, mark, kind ? 400 : 0);
    this.mark = mark;
    this.draw();
  },

  toggle(at) {
    const entry = this.question.rubric[at];
    if (this.mark && entry) this.give(this.question.toggled(this.mark, entry.item.id));
  },

  setScore(text) {
    const { question } = this;
    const score = text.trim() ? readNumber(text) : null;
    if (!this.mark) return false;
    if (score !== null && !(score >= 0 && score <= question.maxScore)) {
      toast(`“${text}” was not saved. Give a score from 0 to ${question.maxScore}.`);
      return false;
    }
    const mark = question.withScore(this.mark, score);
    if (!same(mark, this.mark)) this.give(mark);
    return true;
  },

  setComment(comment) {
    if (this.mark) this.give({ ...this.mark, comment }, "comment");
    this.preview();
  },

  /** The last answer's comment was about that answer, so it is not repeated. */
  again() {
    if (!this.mark) return;
    if (!this.last) return toast("Mark one answer first.");
    this.give({ ...this.last, comment: this.mark.comment });
    return this.next();
  },

  confirm() {
    if (this.mark?.recheck) this.setScore(String(this.question.score(this.mark)));
  },

  async undo() {
    const step = this.undoable.pop();
    if (!step) return toast("There is nothing to undo.");
    putMarks(step.question, step.targets, step.after, step.before);
    this.mark = null;
    const answer = this.list.find(({ id }) => id === step.answer.id);
    if (step.question === this.question && answer) return this.show(answer);
    return openQuestion(step.question.name, step.answer.id);
  },

  preview() {
    const comment = $("comment").value;
    clearTimeout(this.previewTimer);
    if (!/[$*_`|\\#[]/.test(comment)) return $("preview").replaceChildren();
    this.previewTimer = setTimeout(async () => {
      const html = await call("Preview", { comment }).catch(() => "");
      if (comment === $("comment").value) $("preview").innerHTML = html;
    }, 150);
  },

  draw() {
    const { question, answer, mark } = this;
    const place = this.list.indexOf(answer) + 1;
    $("who").textContent = answer ? nameOf(answer.id) : "";
    $("place").textContent = place ? `${place} of ${this.list.length}` : "";
    $("equal").hidden = !mark || this.equal.length < 2;
    $("equal").children[1].textContent = `Mark ${this.equal.length} equal answers at once`;
    $("filter").hidden = !this.reviewed;
    $("filter").textContent = `Only those with “${this.reviewed?.sentence}” ✕`;
    $("out-of").textContent = `/ ${question.maxScore}`;
    if (document.activeElement !== $("score"))
      $("score").value = (mark && question.score(mark)) ?? "";
    $("sum").textContent = mark ? this.explanation() : "";
    $("notes").replaceChildren(
      ...(mark ? [...this.notes()] : []).map((note) => element("p", {}, ...note)),
    );
    rubricPanel.draw();
    drawFrame();
  },

  explanation() {
    const { question, mark } = this;
    const { by, extra_credit } = question.standings[this.answer.id];
    const deducts = mark.adjustment === question.maxScore && question.sum(mark) < 0;
    const adjusted = deducts ? "From full marks." : `Items ${signed(mark.adjustment)} by hand.`;
    const isSaved = question.score(mark) !== null && !outbox.get(question.name, this.answer.id);
    const parts = [
      mark.items.length && mark.adjustment && adjusted,
      extra_credit && `Extra credit: ${signed(extra_credit)}.`,
      isSaved && by && `Marked by ${by}.`,
    ];
    return parts.filter(Boolean).join(" ");
  },

  *notes() {
    const { question, answer, mark } = this;
    const now = question.standings[answer.id];
    if (mark.recheck) {
      const keep = button(["Keep the mark ", element("kbd", {}, "K")], () => this.confirm());
      yield ["The answer or its points changed after it was marked.", keep];
    }
    if (question.score(mark) === null && (now.automatic ?? null) !== null) {
      yield [`Left blank. It gets ${now.automatic} unless you mark it.`];
    }
    const essence = (each) => [each.items, each.adjustment, each.comment.trim(), each.recheck];
    if (!outbox.get(question.name, answer.id) && !same(essence(now.mark), essence(mark))) {
      const score = figure(question.score(now.mark));
      const show = button("Show that mark", () => this.showAgain());
      yield [`${now.by || "Someone"} has just given this ${score}.`, show];
    }
  },
};

function putMarks(question, answers, seen, mark, delay = 0) {
  for (const { id, version } of answers) {
    outbox.put({ question: question.name, answer: id, version, seen, mark }, delay);
  }
}

/** As `Share.has` in offline.py. */
function inShare(id) {
  return parseInt(id.slice(0, 8), 16) % share.of === share.number - 1;
}
