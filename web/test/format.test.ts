import assert from "node:assert/strict";
import { test } from "node:test";
import vectors from "../../tests/present/numbers.json";
import { bytes, count, span, tick, writer } from "../src/format";

const writerOf = (name: string) => writer({ name, is_share: vectors.shares.includes(name) });

test("counts read as in Python", () => {
  for (const [value, text] of vectors.counts) assert.equal(count(value as number), text);
});

test("figures read as in Python", () => {
  for (const [name, cases] of Object.entries(vectors.figures)) {
    for (const [value, text] of cases) assert.equal(writerOf(name)(value as number), text, `${name} ${value}`);
  }
});

test("intervals read as in Python", () => {
  for (const [name, cases] of Object.entries(vectors.spans)) {
    for (const [low, high, text] of cases as [number, number, string][]) {
      assert.equal(span({ low, high }, writerOf(name)), text);
    }
  }
});

test("a packed column's NaN and infinity read like JSON's null and text", () => {
  assert.deepEqual(
    [Number.NaN, Infinity, -Infinity].map((value) => writerOf("lift")(value)),
    ["–", "∞", "-∞"],
  );
  assert.equal(span({ low: Number.NaN, high: 1 }, count), "");
});

test("ticks keep their digits, and sizes get a unit", () => {
  assert.deepEqual([0.3, 1e-6, 25000].map(tick), ["0.3", "1e-6", "25,000"]);
  assert.deepEqual([12, 2000, 1e9].map(bytes), ["12 B", "2 kB", "1 GB"]);
});
