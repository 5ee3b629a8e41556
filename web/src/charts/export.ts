import { create } from "d3";
import { save } from "../download";

const PAINT = ["fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "opacity"];
const TYPE = [
  "font-family",
  "font-size",
  "font-weight",
  "text-anchor",
  "paint-order",
  "stroke-linecap",
  "stroke-linejoin",
];
const TITLE_HEIGHT = 30;
const OVERHANG = 10; // of the last tick's label
const PNG_SCALE = 3;

/** A copy that looks the same outside the page, where the style sheet's rules and variables do not reach. */
function standalone(layer: SVGSVGElement): Element {
  const copy = layer.cloneNode(true) as Element;
  const copies = [copy, ...copy.querySelectorAll("*")];
  [layer, ...layer.querySelectorAll("*")].forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const property of [...PAINT, ...TYPE]) {
      copies[index].setAttribute(property, style.getPropertyValue(property).replace(/url\(".*#(.*)"\)/, "url(#$1)"));
    }
    copies[index].removeAttribute("style");
  });
  return copy;
}

export async function saveChart(node: HTMLElement, chart: { name: string; title: string }, type: "svg" | "png") {
  const [width, height] = [node.clientWidth, node.clientHeight];
  const card = getComputedStyle(node.closest(".card") ?? node);
  const picture = create("svg").attr("width", width + OVERHANG);
  picture.attr("height", height + TITLE_HEIGHT);
  picture.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", card.backgroundColor);
  const title = picture.append("text").text(chart.title).attr("x", 6).attr("y", 20);
  title.attr("fill", card.color).attr("font-family", card.fontFamily).attr("font-weight", 600).attr("font-size", 14);
  for (const layer of node.querySelectorAll<SVGSVGElement>(".layers > svg")) {
    const copy = picture.append(() => standalone(layer));
    copy.attr("y", TITLE_HEIGHT).attr("width", width).attr("height", height).attr("overflow", "visible");
  }
  const markup = new XMLSerializer().serializeToString(picture.node() as Node);
  if (type === "svg") return save(`${chart.name}.svg`, markup);

  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(markup)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  save(`${chart.name}.png`, await canvas.convertToBlob());
}
