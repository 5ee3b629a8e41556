import assert from "node:assert/strict";
import { test } from "node:test";
import { BEST, openPage } from "./python";

test("a drag shows its stop at once, and asks only when the hand rests", async (context) => {
  const { page, questions } = await openPage();
  context.mock.timers.enable({ apis: ["setTimeout"] });
  for (const index of [0, 1]) page.drag(page.stops.at(index));
  assert.deepEqual([page.stop.text, page.settled, questions.length], ["0.75", false, 0]);
  context.mock.timers.tick(200);
  await questions[0].answer();
  assert.deepEqual([page.stop.text, page.settled, questions.length], ["0.75", true, 1]);
  assert.equal(questions[0].asked.scene, false);
});

test("one question is in flight, and only the newest waits", async () => {
  const { page, questions } = await openPage();
  for (const quality of [0.1, 0.2, 0.3]) page.simulate({ quality });
  await questions[0].answer();
  await questions[1].answer();
  const asked = questions.map(({ asked }) => [asked.source.simulation?.quality, asked.scene]);
  assert.deepEqual(asked.flat(), [0.1, true, 0.3, true]);
  assert.equal(page.busy, false);
});

test("a late answer does not pull the line back from a drag", async (context) => {
  const { page, questions } = await openPage();
  context.mock.timers.enable({ apis: ["setTimeout"] });
  page.type("0.1");
  page.drag(page.stops.at(1));
  await questions[0].answer();
  assert.equal(page.stop.text, "0.75");
});

test("a refusal puts the controls back to what the numbers describe", async () => {
  const { page, questions } = await openPage();
  page.simulate({ quality: 0.1 });
  await questions[0].refuse();
  assert.deepEqual([page.error, page.query.source.simulation?.quality, page.settled], ["No.", 0.6, true]);
});

test("a jump moves the threshold once, and an open goal keeps choosing", async () => {
  for (const choosing of [false, true]) {
    const { page, questions } = await openPage();
    page.show({ choosing });
    page.change({ search: true });
    await questions[0].answer();
    page.simulate({ seed: 1 });
    assert.deepEqual([questions[1].asked.search, questions[1].asked.threshold], [choosing, BEST]);
  }
});

test("the lines of a band move one at a time, and meet without crossing", async (context) => {
  const { page, questions } = await openPage();
  page.change({ goal: { ...page.query.goal, rule: "band" }, threshold: "0.75", clear: "0.25" });
  await questions[0].answer();
  context.mock.timers.enable({ apis: ["setTimeout"] });
  page.drag(page.stops.at(2), "clear");
  assert.deepEqual([page.query.threshold, page.query.clear, page.settled], ["0.75", "0.5", false]);
  page.drag(page.stops.at(4));
  assert.deepEqual([page.query.threshold, page.query.clear], ["0.5", "0.5"]);
});
