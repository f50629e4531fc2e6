// One function: its time, its history and its annotated source.

function siteLabel(site) {
  const { name } = site;
  const written = { load: `.${name}`, store: `.${name} =`, "keyed-load": `[${name || "…"}]`,
    "keyed-store": `[${name || "…"}] =`, call: name ? `${name}()` : "call", new: `new ${name}`, arithmetic: name }[site.kind] ?? site.kind;
  return site.within ? `${written} inside ${site.within}` : written;
}

// The text of a line, with the token at each of the marks' columns underlined.
function marked(line, marks) {
  const pieces = [];
  let done = 0;
  for (const { column, kind } of marks.toSorted((a, b) => a.column - b.column || b.rank - a.rank)) {
    // An operator's position is the end of its left operand.
    const start = column - line.column + line.text.slice(column - line.column).search(/\S|$/);
    if (column < line.column || start < done || start >= line.text.length) continue;
    const [token] = line.text.slice(start).match(/^(\.?[\p{L}\d_$#]+|[-+*/%<>=!&|^]+|[^])/u);
    pieces.push(line.text.slice(done, start), h(`mark.${kind}`, token));
    done = start + token.length;
  }
  return h("code", line.column > 1 && "…", pieces, line.text.slice(done));
}

const RANKS = { monomorphic: 0, polymorphic: 1, megamorphic: 2, deopt: 3 };
const markOf = (item) => {
  const kind = item.kind === "comparison" ? "monomorphic" : (item.state ?? "deopt");
  return { column: item.column, kind, rank: RANKS[kind] };
};
const covers = (line, item) => item.column >= line.column && item.column < line.column + line.text.length;

function widening(shape, name) {
  for (let node = report.shapes[shape]; node; node = report.shapes[node.parent]) {
    if (node.widened && node.name === name) return h("div.difference", `${node.name} held int32s until `, placeText(node.widened));
  }
}

const caseTable = (site, cases) => h("table", cases.map((met) => caseRow(site, met)));

function caseRow(site, met) {
  const text = h("code", met.text);
  const facts = [
    met.prototype && `of ${met.prototype}`,
    met.created && [met.kind === "function" ? "at " : "created at ", placeText(met.created)],
    met.kind === "native" && "built in",
    met.firstCaller && [`first brought by ${met.firstCaller.function} at `, placeText(met.firstCaller)],
  ].filter(Boolean);
  return h("tr", h("td", `${amount(met.count)}×`), h("td",
    met.shape === undefined ? text : link(`shapes/${met.shape}`, text), " ",
    met.inlined && tag("inlined", "yes"),
    h("div.faint.small", facts.map((fact, i) => [i > 0 && " · ", fact])),
    met.whyNot && h("div.difference", `not inlined: ${met.whyNot}`),
    met.differences && h("div.difference", met.differences.map((difference) => difference.text).join("; ")),
    widening(met.shape, site.name)));
}

// `sites` have all met the same.
function siteCard(sites, line) {
  const [site] = sites;
  const time = sum(sites.map((each) => each.time));
  const cases = site.cases ?? [];
  return h("div.card.site",
    h("div.row", h("b", h("code", [...new Set(sites.map(siteLabel))].join(", "))), tag(site.state),
      site.recovered && tag("recovered", "yes"),
      site.types && h("span", `on ${site.types.join(", ")}`),
      site.overflowed && site.types?.join() === "int32" && h("span", "with results beyond int32"),
      h("span.faint.small", `column ${site.column} · ${amount(site.count)} runs`, time > 0 && ` · ${percent(time)} of the time`)),
    site.source && !covers(line, site) && marked(site.source, [markOf(site)]),
    cases.length > 0 && caseTable(site, cases.slice(0, 5)),
    cases.length > 5 &&
      disclosure(h("summary.small", `${cases.length - 5} more`), () => [caseTable(site, cases.slice(5))], false),
    site.unlisted && h("p.faint.small", `${amount(site.unlisted)} runs met something else again.`));
}

function deoptCard(deopt, line) {
  const row = (label, ...content) => h("tr", h("td", label), h("td", content));
  return h("div.card.deopt",
    h("div.row", h("b", `Deoptimized ${deopt.count === 1 ? "once" : `${deopt.count} times`}`), tag(deopt.kind),
      h("span", deopt.reason)),
    deopt.source && !covers(line, deopt) && marked(deopt.source, [markOf(deopt)]),
    h("table", row("expected", h("code", deopt.expected)),
      deopt.actual && row("came", h("code", deopt.actual),
        deopt.brokenAt && [" at ", placeText(deopt.brokenAt), ` in ${deopt.brokenAt.function}`]),
      deopt.inlinedAt && row("in", `${deopt.function} at `, placeText(deopt),
        deopt.inlinedAt.map((call) => [`, inlined into ${call.function} at `, placeText(call)]))));
}

function cardsOf(line) {
  const likeness = (site) => JSON.stringify([site.state, site.types, site.within, covers(line, site) || site.column,
    (site.cases ?? []).map((met) => `${met.shape} ${met.text}`).sort()]);
  const worstFirst = line.sites.toSorted((a, b) => markOf(b).rank - markOf(a).rank || b.time - a.time);
  const groups = [...Map.groupBy(worstFirst, likeness).values()];
  const isDull = ([site]) =>
    markOf(site).rank === 0 && [...line.deopts, ...line.sites].some((other) => markOf(other).rank > 0);
  const cards = (some) => paged(h("div"), some, (group) => siteCard(group, line), 6);
  const dull = groups.filter(isDull);
  return [
    ...line.deopts.map((deopt) => deoptCard(deopt, line)),
    cards(groups.filter((group) => !isDull(group))),
    dull.length ? disclosure(h("summary.gap.small", `${counted(dull.length, "more site")}`), () => [cards(dull)], false) : "",
  ];
}

// The function's lines, each with the sites and the deopts that belong under it.
function annotatedLines(f) {
  const lines = new Map();
  function lineAt(file, number, text) {
    const key = `${number} ${file}`;
    if (!lines.has(key)) lines.set(key, { line: number, column: 1, text: "", ...text, file, sites: [], deopts: [] });
    return lines.get(key);
  }
  for (const line of f.source ?? []) lineAt(f.file, line.line, line);
  for (const site of f.sites) lineAt(site.file ?? f.file, site.line, site.source).sites.push(site);
  for (const deopt of f.deopts) {
    const call = deopt.inlinedAt?.at(-1);
    (call ? lineAt(call.file, call.line) : lineAt(deopt.file, deopt.line, deopt.source))
      .deopts.push(call ? { ...deopt, isInlined: true } : deopt);
  }
  return [...lines.values()].sort((a, b) => (a.file !== f.file) - (b.file !== f.file) || a.line - b.line);
}

function annotatedSource(f) {
  const lines = annotatedLines(f);
  const hottest = lines.reduce((most, line) => Math.max(most, line.time ?? 0), 0);
  const weight = (line) =>
    line.deopts.length ? report.total + 1 : sum(line.sites.filter((site) => markOf(site).rank > 0).map((site) => site.time + 1e-9 * site.count));
  const opened = new Set(lines.filter((line) => weight(line) > 0).sort((a, b) => weight(b) - weight(a)).slice(0, 3));
  const rows = lines.map((line, i) => {
    const items = [...line.sites, ...line.deopts.filter((deopt) => !deopt.isInlined)];
    const hasCards = line.sites.length + line.deopts.length > 0;
    const heat = withStyle(h("span.heat", line.time > 0 && percent(line.time)),
      { background: line.time ? `rgb(232 120 61 / ${0.08 + (0.42 * line.time) / hottest})` : "" });
    const text = h(hasCards ? "summary.line" : "div.line", heat, h("span", line.line), marked(line, items.map(markOf)));
    const before = lines[i - 1];
    const gap = before && (before.file !== line.file ? fileName(line.file) : before.line + 1 < line.line && "⋯");
    return [gap && h("div.gap", gap), hasCards ? disclosure(text, () => cardsOf(line), opened.has(line)) : text];
  });
  return h("div.source", rows);
}

function historyOf(f) {
  const steps = () => [h("table", f.history.map((step) => h("tr", h("td", duration(step.at)), h("td", stepText(step)))))];
  return [
    track(f),
    f.neverOptimized && h("p", `Never optimized: ${f.neverOptimized}.`),
    f.history.length > 4
      ? disclosure(h("summary.small.events", counted(f.history.length, "event")), steps, false)
      : h("p.small", f.history.map(stepText).join(" → ")),
  ];
}

function functionPanel(f) {
  const [time, parts] = [timeOf(f), tierParts((kind) => f.time[kind])];
  return h("section.panel",
    h("div.row", h("h2", titleOf(f)), h("span.faint", placeText(f)), tag(f.tier, f.tier === "optimized" ? "yes" : "warm-up"),
      h("span", `${duration(time)}, ${percent(time)} of the run`),
      f.calls > 1 && h("span.faint", `about ${amount(f.calls)} calls`)),
    time > 0 && [bar(parts, time, true), legend(parts, time)],
    h("h3", "History"), historyOf(f),
    h("h3", "Source"), annotatedSource(f),
    h("p.faint.small", "Click a line with underlined sites to see what they have met."));
}
