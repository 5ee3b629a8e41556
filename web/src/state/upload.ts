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
  options: Record<string, string | boolean> = {};
  private readonly cancellation = new AbortController();

  constructor(
    private readonly page: Page,
    readonly file: File,
  ) {
    page.display.upload?.cancel();
    page.show({ upload: this, dropping: false });
    this.attempt(async () => {
      const limit = page.start.upload_limit;
      if (file.size > limit) {
        const sizes = `This file is ${bytes(file.size)}, and the page takes up to ${bytes(limit)}.`;
        throw new Error(`${sizes} Run "cutline explore FILE" instead, which has no limit.`);
      }
      const onProgress = (share: number) => {
        this.sent = share;
        page.paint();
      };
      this.adopt(await page.host.upload?.(file, onProgress, this.cancellation.signal));
    });
  }

  set(name: string, value: string | boolean): void {
    this.options[name] = value;
    if (name === "label") Object.assign(this.options, { positive: "", negative: "", one_vs_rest: false });
    if (name === "sheet") this.attempt(async () => this.adopt(await this.page.host.ask("preview", this.request)));
    this.page.paint();
  }

  open(): void {
    this.attempt(async () => {
      const query = await this.page.host.ask("open", this.request);
      if (this.cancellation.signal.aborted) return;
      this.page.show({ upload: undefined, lesson: undefined, axis: undefined, heights: undefined });
      this.page.change(query);
    });
  }

  cancel(): void {
    this.cancellation.abort();
    if (this.preview) this.page.host.ask("discard", this.request).catch(() => null);
    this.page.show({ upload: undefined });
  }

  private get request(): object {
    return { upload: this.preview?.upload, options: this.options };
  }

  private adopt(preview: FirstLook | undefined): void {
    this.preview = preview;
    this.options = { sheet: preview?.sheet ?? "", label: preview?.label ?? "", score: preview?.score ?? "" };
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
