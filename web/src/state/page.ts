import { save } from "../download";
import { messageOf } from "../format";
import type { Host } from "../hosts/host";
import { type Lesson, lessonFor } from "../lessons/lessons";
import type { AxisKind, Cell, MetricInfo, PointView, Query, Scene, Simulation, Start, Views } from "../protocol";
import { type Memory, openingPlace, type Place } from "./address";
import { Remote } from "./remote";
import { type Stop, Stops } from "./stops";
import type { Upload } from "./upload";

const DRAG_REST_MS = 120;
export const MONEY = ["cost", "savings", "amount_caught"];

export type Line = "flag" | "clear";

/** What is open or picked on screen. None of it changes a number. */
type Display = Place["display"] & {
  panels: Record<string, boolean>;
  cell?: Cell;
  confidentFirst?: boolean;
  matchOn: string;
  every?: string;
  /** The query for which a slow validation was asked. */
  insisted?: Query;
  upload?: Upload;
  dropping?: boolean;
  installing?: boolean;
  saving?: string;
};

/** A scene depends on the source, on any costs, and on which group or label is open. */
function sceneKey({ source, goal, part }: Query): string {
  const isPriced = [goal.objective, ...goal.where.map(({ metric }) => metric)].some((name) => MONEY.includes(name));
  return JSON.stringify([source, isPriced && goal.costs, goal.rule === "each" && [goal, part]]);
}

const unrestored = (error: unknown) => `This address could not be restored. ${messageOf(error)}`;

/** A tab's state. `scene`, `stops` and `stop` always describe the same data. */
export class Page {
  scene!: Scene;
  stops!: Stops;
  /** The threshold on screen. */
  stop!: Stop;
  /** In a band, the second one: what it does not flag is cleared. */
  clearStop: Stop | undefined;
  /** The last query that Python answered, and its answer. While dragging, these lag behind `stop`. */
  answered!: Query;
  point!: PointView;
  pointStop!: Stop;
  pointClearStop: Stop | undefined;
  /** The lesson whose text is true of `answered`. `display.lesson` names the one that is wanted. */
  lesson: Lesson | undefined;
  error: string | undefined;
  alive = true;
  asking = false;
  display: Display = { panels: {}, matchOn: "flag_rate" };

  private due = false;
  private restTimer = 0;
  private inFlight = new AbortController();
  private readonly remotes = new Map<keyof Views, Remote<unknown>>();

  private constructor(
    readonly host: Host,
    readonly start: Start,
    public query: Query,
    private readonly draw: (page: Page) => void,
    private readonly memory?: Memory,
  ) {}

  static async open(host: Host, draw: (page: Page) => void, memory?: Memory): Promise<Page> {
    const start = await host.ask("start");
    const page = new Page(host, start, start.query, draw, memory);
    try {
      page.enter(memory?.restore(start) ?? openingPlace(start));
      await page.askOnce();
    } catch (error) {
      page.enter(openingPlace(start));
      await page.askOnce();
      page.error = unrestored(error);
    }
    memory?.watch(() => {
      try {
        page.go(memory.restore(start));
      } catch (error) {
        page.complain(unrestored(error));
      }
    });
    host.follow?.((query) => {
      [page.query, page.error] = [query, undefined];
      page.ask();
    });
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
    return !this.isDragged && this.query === this.answered;
  }

  private get isDragged(): boolean {
    return this.stop !== this.pointStop || this.clearStop !== this.pointClearStop;
  }

  /** The thresholds on screen, as a query holds them. */
  private get lines(): Pick<Query, "threshold" | "clear"> {
    return { threshold: this.stop.text, clear: this.clearStop?.text ?? "" };
  }

  get busy(): boolean {
    return this.asking || this.restTimer !== 0;
  }

  get axis(): AxisKind {
    const { axis } = this.display;
    return axis && this.scene.histograms[axis] ? axis : this.scene.axis;
  }

  metric(name: string): MetricInfo {
    return [...this.start.metrics, ...this.start.amounts].find((metric) => metric.name === name) as MetricInfo;
  }

  paint = (): void => this.draw(this);

  show(change: Partial<Display>): void {
    Object.assign(this.display, change);
    if (this.settled) this.remember();
    this.paint();
  }

  complain(message: string): void {
    this.error = message;
    this.paint();
  }

  go(place: Place): void {
    this.enter(place);
    this.change({});
  }

  leaveLesson(): void {
    this.lesson = undefined;
    this.show({ lesson: undefined });
  }

  /** Show a counted stop at once, and fetch the words that go with it when the hand rests. */
  drag(stop: Stop, line: Line = "flag"): void {
    const other = line === "flag" ? this.clearStop : this.stop;
    const sign = (this.scene.data.lower_is_positive ? -1 : 1) * (line === "flag" ? 1 : -1);
    // The lines of a band may meet, but not cross.
    const reached = other && sign * stop.get("threshold") < sign * other.get("threshold") ? other : stop;
    this[line === "flag" ? "stop" : "clearStop"] = reached;
    this.error = undefined;
    if (!this.offline) {
      this.query = { ...this.query, ...this.lines, search: false };
      clearTimeout(this.restTimer);
      this.restTimer = window.setTimeout(() => this.ask(), DRAG_REST_MS);
    }
    this.paint();
  }

  /** In a report, back to the recorded decision. */
  undrag(): void {
    [this.stop, this.clearStop] = [this.pointStop, this.pointClearStop];
    this.paint();
  }

  type(text: string, line: Line = "flag"): void {
    this.change({
      ...(this.query.search && this.lines),
      [line === "flag" ? "threshold" : "clear"]: text,
      search: false,
    });
  }

  simulate(settings: Partial<Simulation>): void {
    const simulation = { ...this.start.simulation, ...this.query.source.simulation, ...settings };
    this.vary({ source: { ...this.query.source, simulation, dataset: null } });
  }

  /** Turn a dial. A jump moves the threshold once; an open goal, or a lesson that searches, chooses it each time. */
  vary(change: Partial<Query>): void {
    const lesson = lessonFor(this.display.lesson, { ...this.query, ...change }, this.start.query);
    const search = Boolean(lesson?.query.search || (this.query.search && (this.display.choosing || this.clearStop)));
    this.change({ ...change, ...(this.query.search && this.lines), search });
  }

  change(change: Partial<Query>): void {
    this.query = { ...this.query, ...(change.search && this.lines), ...change };
    this.error = undefined;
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

  private enter({ query, display: { lesson, heights, axis, choosing } }: Place): void {
    this.query = query;
    Object.assign(this.display, { lesson, heights, axis, choosing, cell: undefined });
  }

  private remember(): void {
    const query = { ...this.answered, ...this.lines };
    this.memory?.keep({ query, display: { ...this.display, lesson: this.lesson?.name } }, this.start);
  }

  /** One request is in flight, and only the newest waits. */
  private async ask(): Promise<void> {
    clearTimeout(this.restTimer);
    [this.restTimer, this.due] = [0, true];
    if (this.asking) return this.inFlight.abort();
    this.asking = true;
    while (this.due) {
      this.due = false;
      const asked = this.query;
      this.inFlight = new AbortController();
      const answer = this.askOnce().catch(
        (error) => error === this.inFlight.signal.reason || this.refuse(asked, error),
      );
      this.paint();
      await answer;
    }
    this.asking = false;
    this.paint();
  }

  private async askOnce(): Promise<void> {
    const asked = this.query;
    const needsScene = !this.answered || sceneKey(asked) !== sceneKey(this.answered);
    const { scene, point } = await this.host.ask("view", { ...asked, scene: needsScene }, this.inFlight.signal);
    if (scene) [this.scene, this.stops] = [scene, new Stops(scene.stops)];
    [this.answered, this.point, this.pointStop] = [asked, point, new Stops(point.stop).at(0)];
    this.pointClearStop = point.band ? new Stops(point.band.clear).at(0) : undefined;
    const isCounted = [this.stop, this.clearStop].some((stop) => stop?.stops === this.stops);
    const draggedSince = asked !== this.query && isCounted && Boolean(this.clearStop) === Boolean(point.band);
    if (!draggedSince) [this.stop, this.clearStop] = [this.pointStop, this.pointClearStop];
    this.lesson = lessonFor(this.display.lesson, asked, this.start.query);
    if (asked !== this.query) return;
    this.display.lesson = this.lesson?.name;
    this.remember();
    this.host.settled?.(asked, this.lines);
  }

  /** Put the controls back to what the numbers on screen describe. */
  private refuse(asked: Query, error: unknown): void {
    this.error = messageOf(error);
    if (asked !== this.query) return;
    this.display.lesson = this.lesson?.name;
    const dragged = { ...this.answered, ...this.lines, search: false };
    this.query = this.isDragged ? dragged : this.answered;
  }
}
