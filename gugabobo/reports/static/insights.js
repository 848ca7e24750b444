// Fills an `.insights` element. A classic script, as a page opened from a file cannot load modules.
"use strict";

class Insights {
  static DIMENSIONS = ["project", "model", "source"];
  static REFRESH_MS = 30000;
  // For each chart, its series: a count and the colour that it has.
  static CHARTS = {
    runs: { done: "good", failed: "bad", cancelled: "quiet", unfinished: "first" },
    outcomes: { merged: "good", completed: "first", unmerged: "bad", not_planned: "quiet" },
    tokens: { input_tokens: "first", output_tokens: "second" },
    cost: { agent_cost_usd: "first", other_cost_usd: "second" },
  };

  // `load` turns a filter into figures.
  constructor(root, load) {
    Object.assign(this, JSON.parse(root.dataset.setup), { root, load, charts: {}, asked: 0 });
    this.form = this.filterBar();
    this.notice = Insights.make("p", { className: "insights-notice", role: "status" });
    this.tiles = Insights.make("dl", { className: "insights-tiles" });
    this.grid = Insights.make("div", { className: "insights-charts" });
    this.projects = Insights.make("section", { className: "insights-projects" });
    root.replaceChildren(this.form, this.notice, this.tiles, this.grid, this.projects);
    for (const name of Object.keys(Insights.CHARTS)) this.charts[name] = this.chart(name);
    const repaint = () => this.figures && this.draw(this.figures);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
    new MutationObserver(repaint).observe(document.documentElement, { attributes: true });
    this.refresh();
  }

  static make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  word(key, values = {}) {
    return this.words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
  }

  // A source that a policy names, like `gh-label`, keeps that name.
  shown(field, value) {
    return (field === "source" && this.sources[`source_${value.replaceAll("-", "_")}`]) || value;
  }

  count(value, notation = "standard") {
    return value.toLocaleString(this.language, { notation, maximumFractionDigits: 1 });
  }

  money(value) {
    return `$${value.toFixed(value > 0 && value < 0.1 ? 4 : 2)}`;
  }

  ratio(name, tally) {
    const [above, below] = this.ratios[name];
    const sample = below.reduce((sum, count) => sum + tally[count], 0);
    const value = tally[above] / sample;
    const shown = name.startsWith("cost") ? this.money(value) : `${Math.round(100 * value)}%`;
    return { shown: sample ? shown : "–", sample };
  }

  filterBar() {
    const asked = new URLSearchParams(location.search);
    const field = (name, options, value) => {
      const select = Insights.make("select", { name, id: `insights-${name}` }, ...options);
      select.value = value;
      const label = Insights.make("label", { htmlFor: select.id }, this.word(name));
      return Insights.make("div", {}, label, select);
    };
    const spans = this.spans.map((n) => new Option(this.word(n ? "last" : "all_time", { n }), n));
    const days = this.spans.map(String).includes(asked.get("days")) ? asked.get("days") : "30";
    const fields = Insights.DIMENSIONS.map((name) => {
      const value = asked.get(name) ?? "";
      return field(name, [new Option(value, value)], value);
    });
    const form = Insights.make("form", { className: "insights-filter" });
    form.append(field("days", spans, days), ...fields);
    form.addEventListener("change", () => {
      history.replaceState(null, "", `?${new URLSearchParams(this.filter)}`);
      this.refresh();
    });
    return form;
  }

  get filter() {
    return Object.fromEntries([...new FormData(this.form)].filter(([, value]) => value));
  }

  async refresh() {
    const turn = ++this.asked;
    const figures = await this.load(this.filter).catch(() => null);
    if (turn !== this.asked) return; // A later choice has overtaken this one.
    if (figures) this.draw((this.figures = figures));
    else this.notice.textContent = this.word("unavailable");
  }

  draw(figures) {
    const none = figures.choices.project.length ? "no_match" : "no_runs";
    this.notice.textContent = figures.total.runs ? "" : this.word(none);
    this.grid.hidden = this.projects.hidden = !figures.total.runs;
    for (const name of Insights.DIMENSIONS) this.offer(name, figures.choices[name]);
    this.drawTiles(figures);
    for (const name of Object.keys(this.charts)) this.drawChart(name, figures);
    this.drawProjects(figures);
  }

  offer(name, choices) {
    const select = this.form.elements[name];
    const chosen = select.value;
    const values = [...new Set(["", ...choices, chosen])];
    // Replacing the options would close a list that is open.
    if (select.dataset.offered === JSON.stringify(values)) return;
    select.dataset.offered = JSON.stringify(values);
    const option = (value) => new Option(this.shown(name, value) || this.word("all"), value);
    select.replaceChildren(...values.map(option));
    select.value = chosen;
  }

  drawTiles({ total, spend_usd }) {
    const { make } = Insights;
    const tile = (name, value, note) => {
      const element = make("div", {}, make("dt", {}, this.word(name)));
      element.append(make("dd", {}, make("strong", {}, value), make("small", {}, note)));
      element.dataset.figure = name;
      return element;
    };
    const ratios = Object.keys(this.ratios).map((name) => {
      const { shown, sample } = this.ratio(name, total);
      return tile(name, shown, this.word(`${name}_sample`, { n: this.count(sample) }));
    });
    const tokens = this.count(total.input_tokens + total.output_tokens, "compact");
    this.tiles.replaceChildren(
      tile("runs", this.count(total.runs), this.word("runs_note", { n: this.count(total.failed) })),
      ...ratios,
      tile("cost", this.money(total.cost_usd), this.word("cost_note", { n: tokens })),
      tile("spend", this.money(spend_usd), this.word("spend_note")),
    );
  }

  chart(name) {
    const { make } = Insights;
    const canvas = make("canvas", { role: "img", ariaLabel: this.word(name) });
    canvas.dataset.chart = name;
    this.grid.append(make("figure", {}, make("figcaption"), make("div", {}, canvas)));
    const shown = (n, notation) => (name === "cost" ? this.money(n) : this.count(n, notation));
    const series = Object.keys(Insights.CHARTS[name]);
    return new Chart(canvas, {
      type: "bar",
      data: { datasets: series.map((count) => ({ label: this.word(count), data: [] })) },
      options: {
        animation: false,
        maintainAspectRatio: false,
        maxBarThickness: 28,
        interaction: { mode: "index", intersect: false },
        scales: {
          x: { stacked: true, grid: { display: false }, ticks: { maxRotation: 0, maxTicksLimit: 7 } },
          y: {
            stacked: true,
            border: { display: false },
            ticks: {
              maxTicksLimit: 5,
              precision: name === "cost" ? 4 : 0,
              callback: (value) => shown(value, "compact"),
            },
          },
        },
        plugins: {
          legend: { position: "bottom", labels: { boxWidth: 10, boxHeight: 10 } },
          tooltip: { callbacks: { label: (item) => `${item.dataset.label}: ${shown(item.raw)}` } },
        },
      },
    });
  }

  drawChart(name, { periods, step }) {
    const chart = this.charts[name];
    const style = getComputedStyle(this.root);
    const colour = (role) => style.getPropertyValue(`--insights-${role}`).trim();
    const tallies = Object.values(periods).map((tally) => ({
      ...tally,
      unfinished: tally.runs - tally.done - tally.failed - tally.cancelled,
      other_cost_usd: Math.max(0, tally.cost_usd - tally.agent_cost_usd),
    }));
    const [from, to] = { day: [5, 10], week: [0, 10], month: [0, 7] }[step];
    chart.data.labels = Object.keys(periods).map((day) => day.slice(from, to));
    Object.entries(Insights.CHARTS[name]).forEach(([count, role], index) => {
      const data = tallies.map((tally) => tally[count]);
      Object.assign(chart.data.datasets[index], { data, backgroundColor: colour(role) });
    });
    const { scales, plugins } = chart.options;
    scales.x.ticks.color = scales.y.ticks.color = plugins.legend.labels.color = style.color;
    scales.y.grid.color = scales.x.border.color = colour("line");
    const caption = chart.canvas.closest("figure").firstChild;
    caption.replaceChildren(this.word(name), Insights.make("small", {}, this.word(`by_${step}`)));
    chart.update();
  }

  drawProjects({ projects }) {
    const ratios = ["merge_rate", "satisfaction", "self_reported", "cost_per_accepted"];
    const rows = Object.entries(projects)
      .sort(([, a], [, b]) => b.runs - a.runs)
      .map(([name, tally]) => {
        const shares = ratios.map((ratio) => this.ratio(ratio, tally));
        const cells = shares.map(({ shown, sample }) => (sample ? `${shown} (${sample})` : shown));
        return [name, this.count(tally.runs), this.money(tally.cost_usd), ...cells];
      });
    this.projects.replaceChildren(this.table(["project", "runs", "cost", ...ratios], rows));
  }

  table(headings, rows) {
    const { make } = Insights;
    const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
    const head = make("thead", {}, row("th", headings.map((key) => this.word(key))));
    const body = make("tbody", {}, ...rows.map((cells) => row("td", cells)));
    return make("div", { className: "insights-table", tabIndex: 0 }, make("table", {}, head, body));
  }
}

for (const root of document.querySelectorAll('.insights:not([data-url=""])')) {
  const insights = new Insights(root, async (filter) => {
    const answer = await fetch(`${root.dataset.url}?${new URLSearchParams(filter)}`);
    if (!answer.ok) throw new Error(answer.statusText);
    return answer.json();
  });
  setInterval(() => document.hidden || insights.refresh(), Insights.REFRESH_MS);
}
