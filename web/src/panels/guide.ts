import { html } from "lit-html";
import { HEADLINE } from "../parts/metrics";
import type { Page } from "../state/page";

const SIMULATOR = html`<section><h3>The simulator</h3>
  <p><b>Quality</b> moves the two classes’ scores apart. <b>Balance</b> is the chance that a case is positive, and
    <b>Samples</b> is how many cases are drawn. <b>Regenerate</b> draws new cases from the same model. The address
    keeps every setting, so a copied link shows the same picture.</p></section>`;

export function guide(page: Page) {
  const meanings = HEADLINE.map((name) => page.metric(name));
  return html`<div class="guide">
    <section><h3>The threshold</h3>
      <p>A model gives each case a score. To act on it you need a yes or a no, so you draw a line and flag every case
        that reaches it. The model decides how well the classes separate. The threshold decides only which kind of
        mistake you make more often.</p></section>
    <section><h3>The controls</h3>
      <p>Drag the red line, use the slider and its arrow keys, or type a value. <b>Jump to best F1</b> tries every
        threshold; <b>Choose by goal</b> does so for another metric or for a cost, under limits that you set.
        <b>Per class</b> and <b>Log counts</b> make a rare class visible, and <b>Log</b> and <b>Logit</b> spread out
        scores that pile up at the ends. Those four change the picture and none of the numbers.</p></section>
    ${page.query.source.simulation ? SIMULATOR : null}
    <section><h3>The four cells</h3>
      <p>A flagged positive is a <b>true positive</b>, and one that was not flagged is a <b>false negative</b>, a miss.
        A flagged negative is a <b>false positive</b>, a false alarm, and one left alone is a <b>true negative</b>. They
        are the four corners of the histogram. In small data each case is drawn: a dot if it was judged rightly, a
        cross if not.</p></section>
    <section><h3>The metrics</h3>
      ${meanings.map(({ title, meaning }) => html`<p><b>${title}.</b> ${meaning}</p>`)}
      <p>As you flag more, recall never falls. Precision usually does, but a positive as the next case lifts it.
        A clinician says sensitivity for recall, and positive predictive value for precision.</p></section>
    <section><h3>ROC and AUC</h3>
      <p>The ROC curve plots recall against the false positive rate for every threshold. The area under it, AUC, is the
        chance that a random positive outranks a random negative, with a tie counted as half. A coin gets 0.5.</p></section>
    <section><h3>Precision–recall and AP</h3>
      <p>This curve shows the precision you are left with at each level of recall. Average precision, AP, is the area
        under its steps. A coin gets the base rate, so AP can be compared only between data with the same one.</p></section>
    <section><h3>The trade-off</h3>
      <p>This chart shows precision, recall and F1 at every threshold, with the red line at yours. F1 peaks where
        neither of the others is poor. Where only a few cases are flagged, precision rests on those few and jumps
        about.</p></section>
    <section><h3>ROC or precision–recall?</h3>
      <p>ROC ignores the base rate, so use it to compare rankings across populations. When positives are rare and each
        flag costs someone's time, use precision–recall: it shows the false alarms that ROC makes look small.</p></section>
    <section><h3>A review band</h3>
      <p>Under <b>Choose by goal</b>, the rule can be two thresholds. Cases past the red line are flagged, those short
        of the dark one are cleared, and a person reviews the rest. A clinician calls these rule-in, rule-out and the
        grey zone.</p></section>
    <section><h3>Will it hold?</h3>
      <p>Your rows are a sample, so each figure comes with a 95% interval. A threshold that was searched for also fits
        the sample's luck; “expected on new data” repeats the search on random redraws of the rows to take that back out. A guarantee
        goes further and picks only a threshold whose constraints the rows can prove.</p></section>
    <section><h3>How intervals are made</h3>
      <p><b>wilson</b> is the usual interval for a share, such as 45 right out of 50. For a metric that mixes all four
        cells, <b>dirichlet</b> tries many matrices that could have given these counts, and keeps the middle 95% of the
        metric’s values. <b>jeffreys</b> does so one class at a time, and <b>weighted-dirichlet</b> where a row stands
        for many.</p>
      <p><b>beta-delong</b>, for AUC, and <b>logit-delta</b>, for AP, go by how much each row sways the area.
        <b>gamma</b>, for money, allows for a large amount that the sample missed.</p>
      <p><b>+search</b> widens an interval because the threshold was picked on these rows, and <b>+units</b> because
        the rows of one patient or customer are alike.</p></section>
  </div>`;
}
