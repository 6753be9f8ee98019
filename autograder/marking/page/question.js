// One question's answers, rubric and marks, as far as this tab knows them.

const FETCHED_AT_ONCE = 40;
const KEPT_ANSWERS = 400;

class Question {
  answers = []; // { id, version, equal }, with similar ones together.
  standings = {};
  rubric = [];
  shown = new Map(); // Each answer's { html, version }.
  fetching = new Map();
  savedAt = new Map();

  constructor(name) {
    this.name = name;
  }

  async load() {
    const { groups, max_score, ...reference } = await call("Order", { question: this.name });
    await this.refresh();
    Object.assign(this, { reference, maxScore: max_score, shown: new Map() });
    this.answers = groups.flatMap((group) => {
      const equal = [];
      for (const [id, version] of group) {
        if (this.standings[id]) equal.push({ id, version, equal });
      }
      return equal;
    });
    const isBlank = ({ id }) => (this.standings[id].automatic ?? null) !== null;
    this.answers.sort((one, other) => isBlank(one) - isBlank(other));
    return this;
  }

  /** A reply may be older than a mark that was saved while it was on its way. */
  async refresh(name = "Standings", fields = {}) {
    const asked = performance.now();
    const { rubric, standings, progress } = await call(name, { question: this.name, ...fields });
    if (asked < this.refreshedAt) return;
    for (const [id, at] of this.savedAt) if (at > asked) standings[id] = this.standings[id];
    this.standings = { ...this.standings, ...standings };
    Object.assign(this, { rubric, refreshedAt: asked, size: Object.keys(standings).length });
    Object.assign(Question.progress, progress);
  }

  noteSaved(standings) {
    Object.assign(this.standings, standings);
    for (const id in standings) this.savedAt.set(id, performance.now());
  }

  /** Fetches those that are not here or on their way. Resolves when the first is here. */
  fetch(answers) {
    const ids = answers.map(({ id }) => id);
    const wanted = ids.filter((id) => !this.shown.has(id) && !this.fetching.has(id));
    if (wanted.length) {
      const request = call("Answers", { question: this.name, answers: wanted })
        .then((found) => {
          const surplus = [...this.shown.keys()].slice(0, -KEPT_ANSWERS);
          for (const id of surplus) if (!ids.includes(id)) this.shown.delete(id);
          for (const id in found) this.shown.set(id, found[id]);
        })
        .finally(() => wanted.forEach((id) => this.fetching.delete(id)));
      request.catch(() => {}); // Only whoever waits for one of these answers is told.
      for (const id of wanted) this.fetching.set(id, request);
    }
    return this.fetching.get(ids[0]);
  }

  markOf(id) {
    return outbox.get(this.name, id)?.mark ?? this.standings[id].mark;
  }

  item(id) {
    return this.rubric.find(({ item }) => item.id === id)?.item;
  }

  sum(mark) {
    return mark.items.reduce((total, id) => total + (this.item(id)?.points ?? 0), 0);
  }

  /** As `Rubric.score` in rubric.py, which decides. */
  score(mark) {
    if (!mark.items.length) return mark.adjustment;
    return rounded(Math.min(Math.max(this.sum(mark) + (mark.adjustment ?? 0), 0), this.maxScore));
  }

  /** What it counts for, or null while it needs a person. */
  earned(id) {
    const mark = this.markOf(id);
    if (mark.recheck || outbox.get(this.name, id)?.problem) return null;
    return this.score(mark) ?? this.standings[id].automatic ?? null;
  }

  /** Deductions alone are taken from full marks. */
  toggled(mark, id) {
    const others = mark.items.filter((other) => other !== id && this.item(other));
    const items = (mark.items.includes(id) ? others : [...others, id]).sort();
    const deducts = items.length && items.every((each) => this.item(each).points < 0);
    return { ...mark, items, adjustment: deducts ? this.maxScore : null, recheck: false };
  }

  withScore(mark, score) {
    if (score === null) return { ...mark, items: [], adjustment: null, recheck: false };
    if (score === this.score(mark)) return { ...mark, recheck: false };
    const adjustment = rounded(score - this.sum(mark));
    return { ...mark, adjustment: mark.items.length ? adjustment || null : score, recheck: false };
  }

  static progress = {}; // [done, all] by name, as the server last counted.
  static loaded = new Map();

  static named(name) {
    if (!this.loaded.has(name)) {
      const loading = new Question(name).load();
      this.loaded.set(name, loading);
      loading.catch(() => this.loaded.delete(name));
    }
    return this.loaded.get(name);
  }
}
