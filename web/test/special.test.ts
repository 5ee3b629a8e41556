import assert from "node:assert/strict";
import { test } from "node:test";
import { SPECIAL } from "../src/hosts/site/python";

test("the stand-ins for SciPy take its order of arguments", () => {
  // Beta(2, 1) has the distribution x², and t with one degree of freedom is Cauchy's.
  const found = [
    SPECIAL.betainc(2, 1, 0.3),
    SPECIAL.betaincinv(2, 1, 0.09),
    SPECIAL.stdtr(1, -1),
    SPECIAL.stdtrit(1, 0.25),
  ];
  for (const [index, wanted] of [0.09, 0.3, 0.25, -1].entries()) assert.ok(Math.abs(found[index] - wanted) < 1e-14);
});

test("an empty cell, whose result Python masks, does not stop them", () => {
  for (const shape of [0, -1, Number.NaN]) {
    assert.ok(Number.isNaN(SPECIAL.betaincinv(shape, 5, 0.05)));
    assert.doesNotThrow(() => SPECIAL.betainc(shape, 5, 0.5));
  }
});
