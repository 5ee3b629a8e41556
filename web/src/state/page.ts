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

/** What is open or picked on screen. None of it changes a number. */
type Display = Place["display"] & {
  panels: Record<string, boolean>;
  cell?: Cell;
  confidentFirst?: boolean;
  matchOn: string;
  /** The query for which a slow validation was asked. */
  insisted?: Query;
  upload?: Upload;
  dropping?: boolean;
  installing?: boolean;
  saving?: string;
};

/** The cost at each stop depends on the goal; all else in a scene depends only on the source. */
const sceneKey = ({ source, goal }: Query) => JSON.stringify([source, goal.objective === "cost" && goal.costs]);

const unrestored = (error: unknown) => `This address could not be restored. ${messageOf(error)}`;

/** A tab's state. `scene`, `stops` and `stop` always describe the same data. */
export class Page {
  scene!: Scene;
  stops!: Stops;
  /** The threshold on screen. */
  stop!: Stop;
  /** The last query that Python answered, and its answer. While dragging, these lag behind `stop`. */
  answered!: Query;
  point!: PointView;
  pointStop!: Stop;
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
    return this.stop === this.pointStop && this.query === this.answered;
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
    this.vary({ source: { ...this.query.source, simulation, dataset: null } });
  }

  /** Turn a dial. A jump moves the threshold once; an open goal, or a lesson that searches, chooses it each time. */
  vary(change: Partial<Query>): void {
    const lesson = lessonFor(this.display.lesson, { ...this.query, ...change }, this.start.query);
    const search = Boolean(lesson?.query.search || (this.query.search && this.display.choosing));
    this.change({ ...change, threshold: this.query.search ? this.stop.text : this.query.threshold, search });
  }

  change(change: Partial<Query>): void {
    this.query = { ...this.query, ...(change.search && { threshold: this.stop.text }), ...change };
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
    const query = { ...this.answered, threshold: this.stop.text };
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
    const draggedSince = asked !== this.query && this.stop?.stops === this.stops;
    if (!draggedSince) this.stop = this.pointStop;
    this.lesson = lessonFor(this.display.lesson, asked, this.start.query);
    if (asked !== this.query) return;
    this.display.lesson = this.lesson?.name;
    this.remember();
    this.host.settled?.(asked, this.stop.text);
  }

  /** Put the controls back to what the numbers on screen describe. */
  private refuse(asked: Query, error: unknown): void {
    this.error = messageOf(error);
    if (asked !== this.query) return;
    this.display.lesson = this.lesson?.name;
    const dragged = { ...this.answered, threshold: this.stop.text, search: false };
    this.query = this.stop === this.pointStop ? this.answered : dragged;
  }
}
