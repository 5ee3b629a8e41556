import assert from "node:assert/strict";
import { test } from "node:test";
import { LESSONS, lessonFor, placeOf } from "../src/lessons/lessons";
import { openingPlace, type Place, readPlace, writePlace } from "../src/state/address";
import { OPENING, openPage, START } from "./python";

const read = (text: string, start = START) => readPlace(new URLSearchParams(text), start);
const plain = (place: Place) => JSON.parse(JSON.stringify(place));
const lesson = (name: string) => read(`lesson=${name}`);

test("a lesson as it opens is its name alone", () => {
  for (const each of LESSONS) {
    const place = placeOf(each, OPENING);
    assert.equal(String(writePlace(place, START)), `lesson=${each.name}`);
    assert.deepEqual(lesson(each.name), place);
    assert.equal(lessonFor(each.name, place.query, OPENING), each);
  }
});

test("every place reads back as it was written", () => {
  const file = { ...OPENING.source, simulation: null, dataset: "given", prevalence: "0.5%", volume: "900" };
  const given = { ...START, query: { ...OPENING, source: file, goal: { ...OPENING.goal, objective: "mcc" } } };
  const simulation = { quality: 0, balance: 0.2, samples: 100, seed: 0 };
  const tuning = lesson("tuning-flatters");
  const places: Place[] = [
    { query: { ...OPENING, source: { ...OPENING.source, simulation } }, display: { axis: "logit", choosing: false } },
    { query: { ...OPENING, source: { ...file, model: 1, volume: "" }, search: true }, display: { choosing: true } },
    { query: { ...OPENING, clear: "0.2", part: "north" }, display: { choosing: false } },
    { query: { ...tuning.query, threshold: "0.7", search: false }, display: { ...tuning.display, heights: "shares" } },
  ];
  for (const start of [START, given]) {
    for (const place of places) assert.deepEqual(plain(read(String(writePlace(place, start)), start)), place);
  }
  assert.deepEqual(plain(read("token=abc", given)), openingPlace(given));
});

test("a damaged address is refused in its own words", () => {
  assert.throws(() => read("quality=high"), /quality must be a number, but is “high”/);
  assert.throws(() => read("samples="), /samples must be a number/);
  assert.throws(() => read("goal={"), /goal is damaged/);
  assert.throws(() => read("lesson=magic"), /no lesson “magic”/);
});

test("a lesson's text holds for its own dials and any seed, and for nothing else", () => {
  const holds = (text: string) => Boolean(lessonFor(read(text).display.lesson, read(text).query, OPENING));
  assert.ok(holds("lesson=roc-hides-rarity&balance=0.4&seed=3&threshold=0.1"));
  assert.ok(!holds("lesson=roc-hides-rarity&quality=0.1"));
  assert.ok(!holds("lesson=pure-chance&prevalence=0.1"));
  assert.ok(holds('lesson=mistakes-have-prices&goal={"costs":{"fp":"1","fn":"9","tp":"0"}}'));
  assert.ok(!holds('lesson=mistakes-have-prices&goal={"costs":{"fp":"2","fn":"1","tp":"0"}}'));
});

test("a lesson shows only once its numbers have, and does not return by itself", async () => {
  const { page, questions } = await openPage();
  page.go(lesson("pure-chance"));
  assert.equal(page.lesson?.name, undefined);
  await questions[0].answer();
  assert.equal(page.lesson?.name, "pure-chance");
  for (const [index, quality] of [0.5, 0].entries()) {
    page.simulate({ quality });
    await questions[index + 1].answer();
    assert.equal(page.lesson?.name, undefined);
  }
});
