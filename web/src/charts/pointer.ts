/** Tells a drag or a tap on a chart from a finger that is only scrolling past it. */

/** How far a finger may wander, in pixels, before it counts as moving. */
const SLOP = 8;

export type Contact = Pick<PointerEvent, "type" | "pointerType" | "pointerId" | "button" | "clientX" | "clientY">;

export class Gesture {
  /** Where the latest press began, across the screen. */
  origin = 0;
  private held: { id: number; x: number; y: number; picking: boolean } | undefined;

  /** Whether this event moves the threshold. */
  picks({ type, pointerType, pointerId, button, clientX, clientY }: Contact): boolean {
    if (type === "pointerdown") {
      this.origin = clientX;
      // A second finger makes it a pinch.
      const begins = button === 0 && (pointerType === "mouse" || !this.held);
      this.held = begins ? { id: pointerId, x: clientX, y: clientY, picking: pointerType === "mouse" } : undefined;
    }
    const { held } = this;
    if (held?.id !== pointerId) return false;
    const [across, down] = [Math.abs(clientX - held.x), Math.abs(clientY - held.y)];
    const isScroll = type === "pointercancel" || (!held.picking && down > SLOP && down >= across);
    if (isScroll || type === "pointerup") this.held = undefined;
    held.picking ||= across > SLOP || type === "pointerup";
    return held.picking && !isScroll;
  }
}
