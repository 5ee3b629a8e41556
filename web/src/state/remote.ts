import { messageOf } from "../format";

/** An answer that a panel waits for. One request is in flight; the next paint asks for the newest that is wanted. */
export class Remote<Value> {
  value: Value | undefined;
  error: string | undefined;
  busy = false;
  /** True while `value` answers an earlier question than the one on screen. */
  stale = true;
  private answered = "";

  constructor(
    private readonly ask: (parameters: object) => Promise<Value>,
    private readonly paint: () => void,
  ) {}

  want(parameters: object, mayAsk: boolean): this {
    const question = JSON.stringify(parameters);
    this.stale = question !== this.answered;
    if (this.stale && mayAsk && !this.busy) this.fetch(parameters, question);
    return this;
  }

  private async fetch(parameters: object, question: string): Promise<void> {
    this.busy = true;
    try {
      [this.value, this.error] = [await this.ask(parameters), undefined];
    } catch (error) {
      [this.value, this.error] = [undefined, messageOf(error)];
    }
    [this.answered, this.busy] = [question, false];
    this.paint();
  }
}
