// The export's stand-in for the server: it adds up the runs in REPORT, and lists them.
"use strict";

const PAGE = 50;
const fields = [...REPORT.about, ...REPORT.counts];
const runs = REPORT.runs.map((row) => Object.fromEntries(fields.map((name, i) => [name, row[i]])));
const choices = Object.fromEntries(
  Insights.DIMENSIONS.map((name) => [name, [...new Set(runs.map((run) => run[name]))].sort()]),
);

function add(group) {
  const sum = (name) => group.reduce((total, run) => total + run[name], 0);
  return Object.fromEntries(REPORT.counts.map((name) => [name, sum(name)]));
}

async function figures(filter) {
  const { step, starts } = REPORT.spans[filter.days];
  const wanted = (run) => Insights.DIMENSIONS.every((n) => !filter[n] || run[n] === filter[n]);
  const matching = runs.filter((run) => run.day >= starts[0] && wanted(run));
  const byPeriod = Map.groupBy(matching, (run) => starts.findLast((start) => start <= run.day));
  const byProject = Map.groupBy(matching, (run) => run.project);
  const days = Object.entries(REPORT.spend).filter(([day]) => day >= starts[0]);
  return {
    step,
    choices,
    matching,
    total: add(matching),
    periods: Object.fromEntries(starts.map((start) => [start, add(byPeriod.get(start) ?? [])])),
    projects: Object.fromEntries([...byProject].map(([name, group]) => [name, add(group)])),
    spend_usd: days.reduce((total, [, usd]) => total + usd, 0),
  };
}

class Report extends Insights {
  list = this.root.appendChild(Insights.make("section", { className: "insights-runs" }));

  draw(figures) {
    super.draw(figures);
    this.drawRuns(figures.matching, PAGE);
  }

  drawRuns(matching, most) {
    const { make } = Insights;
    const latest = matching.slice(-most).reverse();
    const subject = latest.some((run) => run.subject) ? ["subject"] : [];
    const plain = ["day", "project", "source", "model"];
    const rows = latest.map((run) => [
      `#${run.id}`,
      ...plain.map((name) => this.shown(name, run[name])),
      this.words[run.status] ?? this.word("unfinished"),
      this.verdict(run),
      this.money(run.cost_usd),
      ...subject.map((name) => run[name]),
    ]);
    const more = make("button", { hidden: most >= matching.length }, this.word("more"));
    more.addEventListener("click", () => this.drawRuns(matching, most * 2));
    this.list.hidden = !matching.length;
    this.list.replaceChildren(
      make("h2", {}, this.word("latest", { shown: latest.length, n: matching.length })),
      this.table(["runs", ...plain, "status", "outcomes", "cost", ...subject], rows),
      more,
    );
  }

  verdict(run) {
    const fates = Object.keys(Insights.CHARTS.outcomes).filter((name) => run[name]);
    const thumbs = [run.thumbs_up && `+${run.thumbs_up}`, run.thumbs_down && `−${run.thumbs_down}`];
    return [...fates.map((name) => this.word(name)), ...thumbs.filter(Boolean)].join(" ");
  }
}

new Report(document.querySelector(".insights"), figures);
