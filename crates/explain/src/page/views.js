// The summary, and the three views under it.

function findingCard(finding) {
  const code = (text) => text.split("`").map((part, i) => (i % 2 ? h("code", part) : part));
  return h("div.panel.finding",
    h("div.row", link(`functions/${finding.function}`, h("b", `${where(finding.place)} in ${finding.place.function}`)),
      h("span.faint", `${percent(finding.time)} of the time`)),
    h("p", code(finding.problem), "."), h("p", h("b", "Advice: "), code(finding.advice)));
}

function summary() {
  const { parsing, collecting, optimizing } = report.engine;
  const parts = [
    ...tierParts((kind) => sum(report.functions.map((f) => f.time[kind]))),
    ["parsing", "parsing", parsing], ["collecting", "collecting garbage", collecting], ["optimizing", "optimizing", optimizing],
  ];
  if (report.omittedFunctions) parts.push(["omitted", "functions not listed", report.total - sum(parts.map((part) => part[2]))]);
  const nothing = h("div.panel.finding.none", h("b", "Nothing to fix: "), "no hot site loses time.");
  return h("header",
    h("div.row", h("h1", "surmise explain"),
      h("span.faint", `${duration(report.total)} in ${counted(report.functions.length + report.omittedFunctions, "function")}`)),
    bar(parts, report.total, true), legend(parts, report.total || 1),
    h("div.findings", report.findings.length ? report.findings.map(findingCard) : nothing,
      report.notes.map((note) => h("div.panel.finding.note", note))));
}

const indexed = report.functions.map((f, index) => ({ f, index }));
const matching = (text) => indexed.filter(({ f }) => `${titleOf(f)} ${where(f)}`.toLowerCase().includes(text));

function functionsView() {
  const [list, panel] = [h("div.functions"), h("div")];
  const longest = indexed.reduce((most, { f }) => Math.max(most, timeOf(f)), 0);
  let chosen;
  function entry({ f, index }) {
    const flagged = report.findings.some((finding) => finding.function === index);
    const item = link(`functions/${index}`,
      h("span.clip", h("b", titleOf(f)), flagged && [" ", tag("advice", "megamorphic")]), h("span", percent(timeOf(f))),
      h("span.clip.faint.small", where(f)),
      h("span.faint.small", f.deopts.length > 0 && counted(sum(f.deopts.map((deopt) => deopt.count)), "deopt")),
      bar(tierParts((kind) => f.time[kind]), longest));
    item.ariaCurrent = index === chosen ? "true" : null;
    return item;
  }
  const fill = (text) => paged(list, matching(text), entry, 100);
  fill("");
  panel.style.minWidth = 0;
  return {
    element: h("div.split", h("aside.panel", filterBox("Filter functions", fill), list), panel),
    show(index = report.findings[0]?.function ?? 0) {
      chosen = index;
      for (const item of list.children) item.ariaCurrent = item.hash === `#functions/${index}` ? "true" : null;
      panel.replaceChildren(report.functions[index] ? functionPanel(report.functions[index]) : h("p", "No function ran."));
    },
  };
}

function timelineView() {
  const lanes = h("div");
  const lane = ({ f, index }) =>
    h("div.lane", h("span.clip", link(`functions/${index}`, titleOf(f))), h("span.faint.small", percent(timeOf(f))), track(f));
  const fill = (text) => paged(lanes, matching(text), lane, 60);
  const axis = h("div.axis.faint.small", [0, 1, 2, 3, 4].map((i) => h("span", duration((report.duration * i) / 4))));
  const kinds = [...tierParts(() => 0).slice(0, 3), ["exit", "deoptimized"]];
  return {
    element: h("section.panel", filterBox("Filter functions", fill), h("p", legend(kinds)),
      h("div.lane", h("span"), h("span"), axis), fill("")),
    show() {},
  };
}

function shapesView() {
  const nodes = report.shapes.map((shape, index) => ({ ...shape, index, children: [], uses: 0, varied: 0, users: new Set() }));
  report.functions.forEach((f, user) => {
    for (const site of f.sites) {
      for (const { shape, count } of (site.cases ?? []).filter((met) => met.shape !== undefined)) {
        nodes[shape].uses += count;
        nodes[shape].varied += site.state === "monomorphic" ? 0 : count;
        nodes[shape].users.add(user);
      }
    }
  });
  // What varied sites have met comes first. Children come after their parents, so one pass backwards sums it up.
  for (const node of nodes) node.weight = node.varied * 1000 + node.uses;
  for (const node of nodes.toReversed().filter((each) => each.parent !== undefined)) {
    nodes[node.parent].weight += node.weight;
    nodes[node.parent].children.push(node);
  }
  const heaviest = (some) => some.toSorted((a, b) => b.weight - a.weight);
  let path = new Set(), chosen;

  function field(node) {
    const text = node.holds ? `${node.name}: ${node.holds}` : `${node.name}${node.dictionary ? " (dictionaries)" : ""}`;
    const chip = h("code.field", node.holds ? text : h("b", text));
    chip.classList.toggle("used", node.uses > 0);
    chip.classList.toggle("chosen", node.index === chosen);
    return node.created ? withTitle(chip, `created at ${where(node.created)}`) : chip;
  }
  const arrowed = (chips) => h("span", chips.map((chip, i) => [i > 0 && h("span.faint", " → "), chip]));
  // A run of fields without a fork or a use is drawn on one line.
  function branch(first, depth) {
    const run = [first];
    while (run.at(-1).children.length === 1 && !run.at(-1).uses) run.push(run.at(-1).children[0]);
    const last = run.at(-1), users = [...last.users];
    const chips = run.map(field);
    if (run.length > 14) {
      const more = Object.assign(h("a", `${run.length - 8} more`), { href: "#" }), hidden = chips.splice(5, run.length - 8, more);
      more.onclick = (event) => (event.preventDefault(), more.replaceWith(arrowed(hidden)));
    }
    const label = [arrowed(chips), " ",
      run.some((node) => node.addedLater) && [tag("added later", "warm-up"), " "],
      run.filter((node) => node.widened).map((node) => [tag(`${node.name} widened at ${where(node.widened)}`, "warm-up"), " "]),
      h("span.faint.small", last.created && ["created at ", placeText(last.created)],
        last.uses > 0 && [last.created && " · ", `met ${amount(last.uses)}× in `,
          users.slice(0, 3).map((user, i) => [i > 0 && ", ", link(`functions/${user}`, report.functions[user].name)]),
          users.length > 3 && ` and ${users.length - 3} more`])];
    if (!last.children.length) return h("li", h("div.leaf", label));
    const children = () => [paged(h("ul"), ordered(last.children), (child) => branch(child, depth + 1), 12)];
    return h("li", disclosure(h("summary", label), children, path.has(last.index) || (nodes.length < 150 && depth < 20)));
  }
  const ordered = (some) => heaviest(some).sort((a, b) => path.has(b.index) - path.has(a.index));

  const tree = h("ul.tree");
  function fill(text) {
    const holders = new Set();
    for (const node of nodes.toReversed()) {
      if (holders.has(node.index) || node.name.toLowerCase().includes(text)) holders.add(node.index).add(node.parent);
    }
    const roots = nodes.filter((node) => node.parent === undefined && holders.has(node.index));
    paged(tree, ordered(roots), (root) => branch(root, 0), 40);
  }
  const help = "A shape is a path from a prototype, one field at a time. Outlined fields end a shape that a site has met. " +
    "Literals of different sizes start from different roots.";
  return {
    element: h("section.panel", filterBox("Filter by field or prototype", fill), h("p.faint.small", help), tree),
    show(index) {
      [path, chosen] = [new Set(), index];
      for (let node = nodes[index]; node; node = nodes[node.parent]) path.add(node.index);
      fill("");
      tree.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
    },
  };
}

const VIEWS = { functions: ["Functions", functionsView], timeline: ["Timeline", timelineView], shapes: ["Shapes", shapesView] };
const [tabs, main, built] = [h("nav", Object.entries(VIEWS).map(([name, [label]]) => link(name, label))), h("main"), {}];

function route() {
  const [wanted, index] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "functions";
  for (const tab of tabs.children) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  const view = (built[name] ??= VIEWS[name][1]());
  if (main.firstChild !== view.element) main.replaceChildren(view.element);
  view.show(index ? Number(index) : undefined);
}

document.body.append(summary(), tabs, main);
addEventListener("hashchange", route);
route();
