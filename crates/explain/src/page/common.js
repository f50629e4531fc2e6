"use strict";
const report = JSON.parse(document.getElementById("report").textContent);
const TIERS = { interpreted: "interpreted", optimized: "optimized", inlined: "inlined", builtins: "built-ins" };

// Shows the characters that would be invisible, or would reorder the text around them.
const printable = (text) =>
  String(text).replace(/[\0-\x08\n-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g,
    (c) => `\\u{${c.charCodeAt(0).toString(16)}}`);

// `name` is a tag with classes, as "span.faint". Children that are no nodes only ever become text.
function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child instanceof Node ? child : printable(child));
  }
  return element;
}

function withTitle(element, title) {
  element.title = printable(title);
  return element;
}
function withStyle(element, style) {
  Object.assign(element.style, style);
  return element;
}
const link = (hash, ...children) => Object.assign(h("a", ...children), { href: `#${hash}` });
const tag = (text, kind = text) => h(`span.tag.${kind}`, text);

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const timeOf = (f) => sum(Object.values(f.time));
const amount = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const fileName = (path) => path.split(/[\\/]/).pop() || path;
const where = (place) => `${fileName(place.file)}:${place.line}`;
const placeText = (place) => withTitle(h("span", where(place)), `${place.file}:${place.line}:${place.column}`);

function duration(time) {
  if (report.unit === "steps") return `${amount(time)} steps`;
  return time >= 1000 ? `${amount(time / 1000)} s` : `${amount(time)} ms`;
}

function percent(part, whole = report.total) {
  const share = whole > 0 ? (100 * part) / whole : 0;
  return share > 0 && share < 0.095 ? "<0.1%" : `${share.toFixed(share > 0 && share < 9.95 ? 1 : 0)}%`;
}

function titleOf(f) {
  if (!f.feedback) return f.name;
  return f.feedback.call ? `${f.name} for ${where(f.feedback.call)}` : `${f.name} (one closure)`;
}

// Each part is a class, a label and a time.
function bar(parts, whole, tall) {
  const piece = ([kind, label, time]) =>
    withStyle(withTitle(h(`span.${kind}`), `${label}: ${duration(time)}`), { width: `${(100 * time) / whole}%` });
  return h(tall ? "div.bar.tall" : "div.bar", parts.filter((part) => part[2] > 0).map(piece));
}

function legend(parts, whole) {
  const entry = ([kind, label, time]) => h("span", h(`i.${kind}`), label, whole && ` ${percent(time, whole)}`);
  return h("div.row.legend", parts.filter((part) => !whole || part[2] > 0).map(entry));
}

const tierParts = (timeIn) => Object.entries(TIERS).map(([kind, label]) => [kind, label, timeIn(kind)]);
const stepText = (step) => `${step.event} ${step.detail ?? ""}`.trim();

// The tier that a function was in over the run, with a tick for each deoptimization.
function track(f) {
  const tierAfter = { interpreted: "interpreted", deoptimized: "interpreted", optimized: "optimized",
    "entered by OSR": "optimized", inlined: "inlined" };
  const changes = f.history.filter((step) => step.event in tierAfter);
  const x = (at) => (100 * at) / Math.max(report.duration, 1e-9);
  const drawn = (step, kind, width) =>
    withStyle(withTitle(h(`span.${kind}`), `${duration(step.at)}: ${stepText(step)}`), { left: `${x(step.at)}%`, width });
  return h("div.track",
    changes.map((step, i) => drawn(step, tierAfter[step.event], `${x((changes[i + 1]?.at ?? report.duration) - step.at)}%`)),
    changes.filter((step) => step.event === "deoptimized").map((step) => drawn(step, "exit", "")));
}

// A list that shows `page` items at first, and more when asked.
function paged(container, items, draw, page) {
  let shown = 0;
  const more = Object.assign(h("a.small"), { href: "#" });
  function extend() {
    more.remove();
    container.append(...items.slice(shown, (shown += page)).map(draw));
    more.textContent = `Show more (${items.length - shown} left)`;
    if (shown < items.length) container.append(more);
  }
  more.onclick = (event) => (event.preventDefault(), extend());
  container.replaceChildren();
  extend();
  return container;
}

function filterBox(placeholder, apply) {
  const input = Object.assign(h("input"), { type: "search", placeholder, ariaLabel: placeholder });
  input.oninput = () => apply(input.value.toLowerCase());
  return input;
}

// Fills a `details` element when it is first opened.
function disclosure(summary, fill, open) {
  const details = h("details", summary);
  const ensure = () => details.open && details.children.length === 1 && details.append(...fill());
  details.open = open;
  details.ontoggle = ensure;
  ensure();
  return details;
}
