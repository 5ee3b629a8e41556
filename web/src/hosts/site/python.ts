/** cutline in Pyodide: for the worker, and for the build, which counts the first pictures with the same Python. */
import betainc from "@stdlib/math-base-special-betainc";
import betaincinv from "@stdlib/math-base-special-betaincinv";
import studentChance from "@stdlib/stats-base-dists-t-cdf";
import studentQuantile from "@stdlib/stats-base-dists-t-quantile";
import type { PyodideAPI } from "pyodide";
import type { PyBuffer } from "pyodide/ffi";

/** The functions of `inference/special.py`, with their arguments in SciPy's order. */
export const SPECIAL: Record<string, (...values: number[]) => number> = {
  betainc: (a, b, x) => betainc(x, a, b),
  betaincinv: (a, b, chance) => betaincinv(chance, a, b),
  stdtr: (freedom, t) => studentChance(t, freedom),
  stdtrit: (freedom, chance) => studentQuantile(chance, freedom),
};

function compute(name: string, rows: PyBuffer): void {
  const buffer = rows.getBuffer("f64");
  const [data, width] = [buffer.data as Float64Array, buffer.shape[1]];
  for (let at = 0; at < data.length; at += width) data[at] = SPECIAL[name](...data.subarray(at, at + width));
  buffer.release();
}

/** Takes and gives JSON, as `hosts/browser.py` describes. */
export const connect = (pyodide: PyodideAPI): ((view: string, parameters: string) => string) =>
  pyodide.pyimport("cutline.hosts.browser").connect(compute);
