import { save } from "../download";
import { messageOf } from "../format";
import type { AxisKind, Cell, Host, Metric, Point, Query, Scene, Simulation, Start, Views } from "../protocol";
import { Remote } from "./remote";
import { type Stop, Stops } from "./stops";
import type { Upload } from "./upload";

const DRAG_REST_MS = 120;

/** What is open or picked on screen. None of it changes a number. */
interface Display {
  axis?: AxisKind;
  heights?: "counts" | "shares" | "log";
  lesson?: string;
  choosing?: boolean;
  panels: Record<string, boolean>;
  cell?: Cell;
  confidentFirst?: boolean;
  matchOn: string;
  /** The query for which a slow validation was asked. */
  insisted?: Query;
  upload?: Upload;
  dropping?: boolean;
  saving?: string;
}

/** The cost at each stop depends on the goal; all else in a scene depends only on the source. */
const sceneKey = ({ source, goal }: Query) => JSON.stringify([source, goal.objective === "cost" && goal.costs]);

/** A tab's state. `scene`, `stops` and `stop` always describe the same data. */
export class Page {
  scene!: Scene;
  stops!: Stops;
  /** The threshold on screen. */
  stop!: Stop;
  /** The last query that Python answered, and its answer. While dragging, these lag behind `stop`. */
  answered!: Query;
  point!: Point;
  pointStop!: Stop;
  error: string | undefined;
  alive = true;
  asking = false;
  display: Display = { panels: {}, matchOn: "flag_rate" };

  private due = false;
  private restTimer = 0;
  private readonly remotes = new Map<keyof Views, Remote<unknown>>();

  private constructor(
    readonly host: Host,
    readonly start: Start,
    public query: Query,
    private readonly draw: (page: Page) => void,
  ) {}

  static async open(host: Host, draw: (page: Page) => void): Promise<Page> {
    const start = await host.ask("start");
    const page = new Page(host, start, start.query, draw);
    try {
      page.query = host.restore?.(start) ?? start.query;
      await page.askOnce();
    } catch (error) {
      page.query = start.query;
      await page.askOnce();
      page.error = `This address could not be restored. ${messageOf(error)}`;
    }
    page.display.choosing = page.query.goal.where.length > 0 || page.query.goal.objective !== "f1";
    host.watch?.((alive) => {
      if (alive === page.alive) return;
      page.alive = alive;
      page.paint();
    });
    page.paint();
    return page;
  }

  get offline(): boolean {
    return this.host.kind === "report";
  }

  /** Whether `point` describes the threshold on screen. */
  get settled(): boolean {
    return this.stop === this.pointStop && this.query === this.answered;
  }

  get busy(): boolean {
    return this.asking || this.restTimer !== 0;
  }

  get axis(): AxisKind {
    const { axis } = this.display;
    return axis && this.scene.histograms[axis] ? axis : this.scene.axis;
  }

  metric(name: string): Metric {
    return this.start.metrics.find((metric) => metric.name === name) as Metric;
  }

  paint = (): void => this.draw(this);

  show(change: Partial<Display>): void {
    Object.assign(this.display, change);
    this.paint();
  }

  /** Show a counted stop at once, and fetch the words that go with it when the hand rests. */
  drag(stop: Stop): void {
    this.stop = stop;
    this.error = undefined;
    if (!this.offline) {
      this.query = { ...this.query, threshold: stop.text, search: false };
      clearTimeout(this.restTimer);
      this.restTimer = window.setTimeout(() => this.ask(), DRAG_REST_MS);
    }
    this.paint();
  }

  type(threshold: string): void {
    this.change({ threshold, search: false });
  }

  simulate(settings: Partial<Simulation>): void {
    const simulation = { ...this.start.simulation, ...this.query.source.simulation, ...settings };
    // A jump moves the threshold once; an open goal or a lesson keeps choosing as the data changes.
    const search = this.query.search && Boolean(this.display.choosing || this.display.lesson);
    const threshold = this.query.search ? this.stop.text : this.query.threshold;
    this.change({ source: { ...this.query.source, simulation, dataset: null }, threshold, search });
  }

  change(change: Partial<Query>): void {
    this.query = { ...this.query, ...(change.search && { threshold: this.stop.text }), ...change };
    this.error = undefined;
    if (change.goal) this.display.lesson = undefined; // its words are about its own goal
    this.ask();
  }

  /** A panel's view of the answered query, or of its source alone. */
  remote<Name extends keyof Views>(view: Name, parameters: object = this.answered): Remote<Views[Name]> {
    const remote = this.remotes.get(view) ?? new Remote((asked) => this.host.ask(view, asked), this.paint);
    this.remotes.set(view, remote);
    return remote.want(parameters, !this.busy) as Remote<Views[Name]>;
  }

  async download(view: "cases_file" | "decision_file" | "report_file", name: string, extra = {}): Promise<void> {
    this.show({ saving: view });
    try {
      save(name, await this.host.ask(view, { ...this.query, ...extra }));
    } catch (error) {
      this.error = messageOf(error);
    }
    this.show({ saving: undefined });
  }

  /** One request is in flight, and only the newest waits. */
  private async ask(): Promise<void> {
    clearTimeout(this.restTimer);
    [this.restTimer, this.due] = [0, true];
    if (this.asking) return;
    this.asking = true;
    while (this.due) {
      this.due = false;
      const asked = this.query;
      const answer = this.askOnce().catch((error) => this.refuse(asked, error));
      this.paint();
      await answer;
    }
    this.asking = false;
    this.paint();
  }

  private async askOnce(): Promise<void> {
    const asked = this.query;
    const needsScene = !this.answered || sceneKey(asked) !== sceneKey(this.answered);
    const { scene, point } = await this.host.ask("view", { ...asked, scene: needsScene });
    if (scene) [this.scene, this.stops] = [scene, new Stops(scene.stops)];
    [this.answered, this.point, this.pointStop] = [asked, point, new Stops(point.stop).at(0)];
    const draggedSince = asked !== this.query && this.stop?.stops === this.stops;
    if (!draggedSince) this.stop = this.pointStop;
    if (asked === this.query) this.host.settled?.(asked, this.stop.text);
  }

  /** Put the controls back to what the numbers on screen describe. */
  private refuse(asked: Query, error: unknown): void {
    this.error = messageOf(error);
    if (asked !== this.query) return;
    const dragged = { ...this.answered, threshold: this.stop.text, search: false };
    this.query = this.stop === this.pointStop ? this.answered : dragged;
  }
}
