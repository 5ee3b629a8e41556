import { html } from "lit-html";
import { HEADLINE } from "../parts/metrics";
import type { Page } from "../state/page";

export function guide(page: Page) {
  const meanings = HEADLINE.map((name) => page.metric(name));
  return html`<div class="guide">
    <section><h3>The threshold</h3>
      <p>A model gives each case a score. To act on it you need a yes or a no, so you draw a line and flag every case
        that reaches it. The model decides how well the classes separate. The threshold decides only which kind of
        mistake you make more often.</p></section>
    <section><h3>The four cells</h3>
      <p>A flagged positive is a <b>true positive</b>, and one that was not flagged is a <b>false negative</b>, a miss.
        A flagged negative is a <b>false positive</b>, a false alarm, and one left alone is a <b>true negative</b>. They
        are the four corners of the histogram. In small data each case is drawn: a dot if it was judged rightly, a
        cross if not.</p></section>
    <section><h3>The metrics</h3>
      ${meanings.map(({ title, meaning }) => html`<p><b>${title}.</b> ${meaning}</p>`)}
      <p>As you flag more, recall never falls. Precision usually does, but it rises whenever the next case is a positive.</p></section>
    <section><h3>ROC and AUC</h3>
      <p>The ROC curve plots recall against the false positive rate for every threshold. The area under it, AUC, is the
        chance that a random positive outranks a random negative, with a tie counted as half. A coin gets 0.5.</p></section>
    <section><h3>Precision–recall and AP</h3>
      <p>This curve shows the precision you are left with at each level of recall. Average precision, AP, is the area
        under its steps. A coin gets the base rate, so AP can be compared only between data with the same one.</p></section>
    <section><h3>ROC or precision–recall?</h3>
      <p>ROC ignores the base rate, so use it to compare rankings across populations. When positives are rare and each
        flag costs someone's time, use precision–recall: it shows the false alarms that ROC makes look small.</p></section>
    <section><h3>Will it hold?</h3>
      <p>Your rows are a sample, so each figure comes with a 95% interval. A threshold that was searched for also fits
        the sample's luck; “expected on new data” repeats the search on random redraws of the rows to take that back out. A guarantee
        goes further and picks only a threshold whose constraints the rows can prove.</p></section>
  </div>`;
}
