// The page of `surmise explain --html`, as a browser shows it. Run it with .ci/page.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { mkdtempSync, rmSync, writeFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { join } = require("node:path");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const folder = mkdtempSync(join(tmpdir(), "surmise-page-"));
const example = (name) => join(__dirname, "..", "examples", name);
let browser;

before(async () => (browser = await chromium.launch({ executablePath: process.env.CHROMIUM })));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

// Fails if the page throws, or loads anything but itself.
async function visit(script, look) {
  const out = join(folder, "report.html");
  execFileSync(process.env.SURMISE, ["explain", "--steps", "--html", out, script]);
  const page = await browser.newPage();
  const trouble = [];
  page.on("pageerror", (error) => trouble.push(error.message));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
  await page.goto(pathToFileURL(out).href);
  await look(page, (selector) => page.locator(selector).first().innerText());
  assert.deepEqual(trouble, []);
  await page.close();
}

function scriptWith(source) {
  writeFileSync(join(folder, "script.js"), source);
  return join(folder, "script.js");
}

test("the source is annotated, and a shape leads to the tree", () =>
  visit(example("five-shapes.js"), async (page, text) => {
    assert.match(await text(".finding"), /five-shapes\.js:5 in norm[^]*5 shapes[^]*Advice/);
    assert.equal(await text("h2"), "norm");
    assert.equal(await page.locator(".line mark.polymorphic").count(), 2);
    assert.match(await text(".card.site"), /\{y: int32, x: int32\}[^]*five-shapes\.js:23[^]*another order/);
    await page.getByRole("link", { name: "{id: int32, x: int32, y: int32}" }).first().click();
    assert.match(await text(".tree li:has(> .leaf .chosen)"), /id: int32 → x: int32 → y: int32/);
    assert.match(await text(".tree"), /Point\.prototype/);
  }));

test("the list of functions can be filtered, and a line opened", () =>
  visit(example("one-shape.js"), async (page, text) => {
    assert.match(await text(".finding"), /Nothing to fix/);
    await page.getByRole("searchbox").fill("tot");
    assert.equal(await page.locator(".functions a").count(), 1);
    await page.locator(".functions a").click();
    await page.getByRole("heading", { name: "total" }).waitFor();
    await page.locator("summary.line", { hasText: "norm(points" }).click();
    assert.match(await text(".card.site:has-text('norm()')"), /monomorphic[^]*inlined/);
  }));

test("the timeline shows each deoptimization", () =>
  visit(example("thrashing.js"), async (page, text) => {
    assert.match(await text(".card.deopt"), /thrashing[^]*Particle\.prototype/);
    await page.getByRole("link", { name: "Timeline" }).click();
    const lane = page.locator(".lane", { hasText: "advance" });
    await lane.waitFor();
    assert.ok((await lane.locator(".exit").count()) >= 3);
    assert.ok((await lane.locator(".optimized").count()) >= 3);
  }));

test("a script's text stays text", () => {
  const name = "</script><img src=x onerror=console.log(1)><!--\u202e\x1b[2J";
  const source = `const name = ${JSON.stringify(name)}; // </script><b id=bold>\u202e
    const read = (object) => object.x;
    for (let i = 0; i < 50000; i++) read(i % 2 ? { x: 1 } : { ${JSON.stringify(name)}: 1, x: 1 });`;
  return visit(scriptWith(source), async (page, text) => {
    for (const view of ["functions/0", "functions/1", "timeline", "shapes"]) {
      await page.evaluate((hash) => ((location.hash = hash), route()), view);
      assert.equal(await page.locator("img, #bold").count(), 0);
      assert.doesNotMatch(await text("body"), /[\u202e\x1b]/);
    }
    assert.ok((await text(".tree")).includes("</script><img src=x onerror=console.log(1)><!--\\u{202e}\\u{1b}[2J"));
  });
});

test("an empty script has a page too", () =>
  visit(scriptWith(""), async (_, text) => assert.match(await text(".finding"), /Nothing to fix/)));
