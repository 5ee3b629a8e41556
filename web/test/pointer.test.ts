import assert from "node:assert/strict";
import { test } from "node:test";
import { Gesture } from "../src/charts/pointer";

/** Which of the events, each "kind x y" or "kind x y finger", move the threshold. */
function picks(pointerType: string, ...events: string[]): number[] {
  const gesture = new Gesture();
  return events.flatMap((event, index) => {
    const [clientX, clientY, pointerId = 0] = event.split(" ").slice(1).map(Number);
    const type = `pointer${event.split(" ")[0]}`;
    return gesture.picks({ type, pointerType, pointerId, button: 0, clientX, clientY }) ? [index] : [];
  });
}

test("a mouse picks from the press to the release", () => {
  assert.deepEqual(picks("mouse", "move 0 0", "down 0 0", "move 0 40", "up 0 40", "move 9 9"), [1, 2, 3]);
});

test("a finger picks once it goes sideways, or when it taps", () => {
  assert.deepEqual(picks("touch", "down 0 0", "move 3 1", "move 12 2", "move 12 60", "up 12 60"), [2, 3, 4]);
  assert.deepEqual(picks("touch", "down 0 0", "move 2 2", "up 2 2"), [2]);
});

test("a scroll or a pinch picks nothing", () => {
  assert.deepEqual(picks("touch", "down 0 0", "move 1 -4", "move 9 -14", "move 40 -20", "up 40 -20"), []);
  assert.deepEqual(picks("touch", "down 50 50", "move 51 48", "cancel 0 50"), []);
  assert.deepEqual(picks("touch", "down 0 0", "down 50 0 1", "move -20 0", "move 70 0 1", "up -20 0"), []);
});
