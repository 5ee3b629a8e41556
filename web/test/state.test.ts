import assert from "node:assert/strict";
import { test } from "node:test";
import { Remote } from "../src/state/remote";
import { Stops } from "../src/state/stops";
import { table, turn } from "./python";

test("stops are decoded exactly, and a round one is found past a nearer observed one", () => {
  const stops = new Stops(
    table({ threshold: [0.6, 0.53, 0.5], is_round: [1, 0, 1], tp: [0, 2 ** 53, 0.1], "tp.low": [Number.NaN, 1, 0] }),
  );
  assert.deepEqual([...stops.column("tp")], [0, 2 ** 53, 0.1]);
  assert.equal(stops.nearestRound(0.54).text, "0.5");
  assert.equal(stops.nearest((index) => [Number.NaN, 1, 2][index]).text, "0.53");
  assert.deepEqual(stops.at(2).estimate("tp"), { value: 0.1, low: 0, high: Number.NaN, truth: Number.NaN });
});

test("a panel's answer is stale until it answers the question on screen", async () => {
  const asked: object[] = [];
  const remote = new Remote(
    async (parameters) => asked.push(parameters),
    () => null,
  );
  remote.want({ cell: "tp" }, false);
  remote.want({ cell: "fp" }, true).want({ cell: "fn" }, true);
  await turn();
  assert.deepEqual(asked, [{ cell: "fp" }]);
  assert.equal(remote.want({ cell: "fn" }, true).stale, true);
  await turn();
  assert.deepEqual([remote.want({ cell: "fn" }, true).stale, remote.value], [false, 2]);
});
