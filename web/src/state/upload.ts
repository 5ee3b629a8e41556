import { bytes, messageOf } from "../format";
import type { FirstLook } from "../protocol";
import type { Page } from "./page";

/** A file on its way in: sent, previewed, then opened with the columns that the user picks. */
export class Upload {
  sent = 0;
  working = true;
  preview: FirstLook | undefined;
  error: string | undefined;
  /** Keywords of `cutline.evaluate`. Empty text is an option left out. */
  options: FirstLook["options"] = {};
  private readonly cancellation = new AbortController();

  /** With no `file`, the data on screen is opened again, and its goal is kept. */
  constructor(
    private readonly page: Page,
    readonly file?: File,
  ) {
    page.display.upload?.cancel();
    page.show({ upload: this, dropping: false });
    this.attempt(async () => this.adopt(await (file ? this.send(file) : page.host.ask("columns", page.answered))));
  }

  set(name: string, value: Upload["options"][string]): void {
    this.options[name] = value;
    if (name === "label") Object.assign(this.options, { positive: "", negative: "", one_vs_rest: false });
    if (name === "by") this.options.group = "";
    if (name === "sheet") this.attempt(async () => this.adopt(await this.page.host.ask("preview", this.request)));
    this.page.paint();
  }

  open(): void {
    this.attempt(async () => {
      const { page } = this;
      const query = await page.host.ask("open", { ...this.request, query: this.file ? null : page.query });
      if (this.cancellation.signal.aborted) return;
      page.display.upload = undefined;
      page.go({ query, display: { choosing: page.display.choosing } });
    });
  }

  cancel(): void {
    this.cancellation.abort();
    if (this.file && this.preview) this.page.host.ask("discard", this.request).catch(() => null);
    this.page.show({ upload: undefined });
  }

  /** An option that lists values. */
  list(name: string): string[] {
    return [this.options[name] || []].flat().map(String);
  }

  private get request(): object {
    // A score that is no longer picked cannot point the other way, and neither can one that is alone.
    const rivals = this.list("rivals").filter((name) => name !== this.options.score);
    const turn = this.list("turn").filter((name) => rivals.length && [this.options.score, ...rivals].includes(name));
    return { file: this.preview?.file, options: { ...this.options, rivals, turn } };
  }

  private async send(file: File): Promise<FirstLook | undefined> {
    const { page } = this;
    const limit = page.start.upload_limit;
    if (file.size > limit) {
      const sizes = `This file is ${bytes(file.size)}, and the page takes up to ${bytes(limit)}.`;
      throw new Error(`${sizes} Run "cutline explore FILE" instead, which has no limit.`);
    }
    const onProgress = (share: number) => {
      this.sent = share;
      page.paint();
    };
    return page.host.upload?.(file, onProgress, this.cancellation.signal);
  }

  private adopt(preview: FirstLook | undefined): void {
    this.preview = preview;
    this.options = { ...preview?.options };
  }

  private async attempt(work: () => Promise<void>): Promise<void> {
    [this.working, this.error] = [true, undefined];
    this.page.paint();
    await work().catch((error) => {
      this.error = messageOf(error);
    });
    this.working = false;
    this.page.paint();
  }
}
