/** Choosing the threshold by what it is for: an objective, constraints, costs and the conditions in production. */
import { format } from "d3";
import { html } from "lit-html";
import type { Goal, Limit, Source } from "../protocol";
import { MONEY, type Page } from "../state/page";
import { statuses } from "./blocks";
import { checkbox, inputOf, type Options, problem, select, textField } from "./controls";
import { validationOf } from "./metrics";
import { costFigure } from "./stage";

const OPERATORS: Options = [
  [">=", "at least"],
  ["<=", "at most"],
  [">", "above"],
  ["<", "below"],
];
const COSTS = { fp: "Cost of a false alarm", fn: "Cost of a miss", tp: "Cost of a catch" };
const CONFIDENCE = 0.95;
const percent = format(".10~p");

/** Keeps a name that came from the command line, such as f2, on offer. */
const including = (options: Options, value: string): Options =>
  options.some(([option]) => option === value) ? options : [...options, [value, value]];

const aim = (page: Page, change: Partial<Goal>) =>
  page.change({ goal: { ...page.query.goal, ...change }, search: true });

/** A floor of 0.9 makes no sense for alerts a day, so a metric of another kind starts from its value on screen. */
function switched(page: Page, old: Limit, metric: string): Limit {
  const { is_share, wants_floor } = page.metric(metric);
  const isAlike = is_share && page.metric(old.metric)?.is_share && wants_floor === old.operator.startsWith(">");
  if (isAlike) return { ...old, metric };
  const value = page.stop.get(page.stop.stops.has(`${metric}.whole`) ? `${metric}.whole` : metric);
  return { metric, operator: wants_floor ? ">=" : "<=", bound: Number.isFinite(value) ? format(".2~r")(value) : "1" };
}

/** The constraints on what is flagged or, in a band, on what is cleared. */
function limits(page: Page, side: "where" | "clear") {
  const { [side]: where, rule } = page.query.goal;
  const amounts = page.start.amounts.filter(({ name }) => rule !== "band" || !MONEY.includes(name));
  const metrics: Options = [...page.start.metrics, ...amounts].map(({ name, title }) => [name, title]);
  const row = (constraint: Limit, index: number) => {
    const set = (change: Partial<Limit>) => aim(page, { [side]: where.with(index, { ...constraint, ...change }) });
    const rest = where.toSpliced(index, 1);
    const remove = () => aim(page, { [side]: rest, ...(rest.length ? {} : { guarantee: null, every_group: false }) });
    const name = `${side === "clear" ? "Clearing rule" : "Constraint"} ${index + 1}`;
    return html`<div class="constraint">
      <span>${index ? "and" : "with"}</span>
      ${select(`${name} metric`, constraint.metric, including(metrics, constraint.metric), (metric) => set(switched(page, constraint, metric)), false)}
      ${select(`${name} direction`, constraint.operator, OPERATORS, (operator) => set({ operator }), false)}
      <input type="text" aria-label="${name} bound" .value=${constraint.bound}
        @change=${(event: Event) => set({ bound: inputOf(event).value })}>
      <button class="quiet" aria-label="Remove ${name.toLowerCase()}" @click=${remove}>✕</button>
    </div>`;
  };
  const isTaken = (rule !== "band" && page.query.goal.objective === "precision") || where[0]?.metric === "precision";
  const metric = side === "clear" ? (where.length ? "recall" : "npv") : isTaken ? "recall" : "precision";
  const add = () => aim(page, { [side]: [...where, { metric, operator: ">=", bound: where.length ? "0.5" : "0.9" }] });
  const more = rule === "band" ? `Add one to ${side === "clear" ? "clear" : "flag"}` : "Add a constraint";
  return { rows: where.map(row), button: html`<button @click=${add}>${more}</button>` };
}

function constraints(page: Page) {
  const { where, guarantee, every_group, rule } = page.query.goal;
  const [flagging, clearing] = [limits(page, "where"), rule === "band" ? limits(page, "clear") : null];
  const proof = `Guarantee with ${percent(guarantee ?? CONFIDENCE)} confidence`;
  const side = (title: string, rows: unknown) => [html`<h3 class="side">${title}</h3>`, rows];
  return html`${clearing ? [side("Flag", flagging.rows), side("Clear", clearing.rows)] : flagging.rows}
    <div class="fields">
      ${flagging.button} ${clearing?.button}
      ${where.length ? checkbox(proof, guarantee !== null, (on) => aim(page, { guarantee: on ? CONFIDENCE : null })) : null}
      ${where.length && page.scene.data.by && rule === "cut" ? checkbox("In every group", every_group, (on) => aim(page, { every_group: on })) : null}
    </div>`;
}

/** One threshold, a band, or one for each group. Several labels have nothing to choose. */
function ruleMenu(page: Page) {
  const { goal } = page.query;
  const floor = (metric: string) => [{ metric, operator: ">=", bound: "0.95" }];
  const set = (rule: string) => {
    const sides = rule === "band" ? { objective: "f1", where: floor("precision"), clear: floor("npv") } : { clear: [] };
    page.change({
      goal: { ...goal, ...sides, rule: rule as Goal["rule"], every_group: false },
      part: null,
      search: true,
    });
  };
  const options: Options = [
    ["cut", "One threshold"],
    ["band", "A review band"],
  ];
  if (page.scene.data.by || goal.rule === "each") options.push(["each", "One for each group"]);
  return page.point.part?.key === "label" ? null : select("Rule", goal.rule, options, set);
}

function form(page: Page) {
  const { goal, source } = page.query;
  const goals = page.start.metrics.filter((metric) => metric.can_be_goal);
  const objectives: Options = [
    ...goals.map(({ name, title }): Options[0] => [name, title]),
    ["eer", "Equal error rate"],
    ["cost", "Cost"],
  ];
  const isPriced = [goal.objective, ...goal.where.map(({ metric }) => metric)].some((name) => MONEY.includes(name));
  const assume = (change: Partial<Source>) => page.change({ source: { ...source, ...change } });
  const cost = ([cell, label]: [string, string]) =>
    textField(label, goal.costs[cell as keyof Goal["costs"]], "number or column", (value) =>
      aim(page, { costs: { ...goal.costs, [cell]: value } }),
    );
  return html`<div class="stack">
    <div class="fields">
      ${ruleMenu(page)}
      ${goal.rule === "band" ? null : select("Aim for the best", goal.objective, including(objectives, goal.objective), (objective) => aim(page, { objective }))}
      ${goal.rule === "each" ? textField("Fallback", goal.fallback, "shared, or a number", (fallback) => aim(page, { fallback })) : null}
      ${textField("Base rate in production", source.prevalence, "as in the data", (prevalence) => assume({ prevalence }))}
      ${textField("Cases a day", source.volume, "optional", (volume) => assume({ volume }))}
    </div>
    ${isPriced ? html`<div class="fields">${Object.entries(COSTS).map(cost)}</div>` : null}
    ${constraints(page)}
  </div>`;
}

function stability(page: Page) {
  const validation = validationOf(page);
  if (!validation) return null;
  if (validation.stale) return html`<p class="waiting">Repeating the choice on random redraws of the rows…</p>`;
  if (validation.value) return html`<p data-validation>${validation.value.text}</p>`;
  if (validation.error) return html`<p class="note">${validation.error}</p>`;
  return html`<p><button @click=${() => page.show({ insisted: page.answered })}>Check whether it will hold</button>
    <span class="note">This repeats the choice on random redraws of the rows, which takes a while on data of this size.</span></p>`;
}

export function shadeKey({ point, answered: { goal } }: Page) {
  const how = goal.guarantee
    ? `are those at which the constraints are proved with ${percent(goal.guarantee)} confidence`
    : "meet the constraints on these rows";
  return point.qualifying?.length ? html`<p class="note"><i class="swatch"></i> Shaded thresholds ${how}.</p>` : null;
}

function verdict(page: Page) {
  const { point } = page;
  const again = html`<button @click=${() => aim(page, {})}>Jump to the goal</button>`;
  return html`<div class="verdict stack ${page.settled ? "" : "stale"}">
    ${problem(point.infeasible)}
    <p>${point.why} ${point.equivalent}</p>
    ${statuses(point.constraints)} ${stability(page)} ${shadeKey(page)}
    ${page.query.search ? null : html`<p>${again}</p>`}
  </div>`;
}

export function money(page: Page) {
  if (!page.stops.has("cost")) return null;
  return html`<div class="money">
    ${costFigure(page)}
    <div class="stack ${page.settled ? "" : "stale"}">${page.point.money.map((sentence) => html`<p>${sentence}</p>`)}</div>
  </div>`;
}

export function goalCard(page: Page) {
  return html`<section class="card goal">
    <h2 class="unseen">Choose by goal</h2>
    ${form(page)} ${verdict(page)} ${money(page)}
  </section>`;
}
