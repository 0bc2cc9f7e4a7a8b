const PSN_COUNT = 2 ** 24;
const WHOLE_STEPS = [...Array(14).keys()].flatMap(power => [1, 2, 5].map(digit => digit * 10 ** power));
const PALETTE = ["#3584e4", "#e66100", "#26a269", "#e01b24", "#9b59d0", "#b5835a", "#d6449c", "#1ba5b8"];
const FADED = "rgb(128 128 128 / 20%)";

/** @type {Map<Element, uPlot>} */
const charts = new Map();
/** @type {Set<string>} */
let emphasised = new Set();

/**
 * Fades the other lines of each chart that has one of these.
 * @param {Set<string>} keys
 */
// biome-ignore lint/correctness/noUnusedVariables: the pages' own scripts call it
function emphasiseLines(keys) {
  emphasised = keys;
  for (const chart of charts.values()) {
    chart.redraw(false);
  }
}

/** @param {string} name */
function pageColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * @param {number} value
 * @param {string[]} units each a thousand times the one before
 * @param {number} digits
 */
function scaled(value, units, digits) {
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, Math.abs(value))) / 3));
  return value === 0 ? "0" : `${+(value / 1000 ** power).toPrecision(digits)} ${units[power]}`;
}

/** @param {number} nanos */
function timeLabel(nanos) {
  return scaled(nanos, ["ns", "\u00b5s", "ms", "s"], 10);
}

/** @type {Record<string, (value: number) => string>} */
const VALUE_LABELS = {
  count: String,
  psn: value => String(((value % PSN_COUNT) + PSN_COUNT) % PSN_COUNT),
  bytes: value => scaled(value, ["B", "KB", "MB", "GB"], 4),
  bits_per_second: value => scaled(value, ["bit/s", "kbit/s", "Mbit/s", "Gbit/s", "Tbit/s"], 4),
  percent: value => `${value}%`,
};

/**
 * @param {(value: number) => string} label
 * @returns {uPlot.Series.Value}
 */
function orDash(label) {
  return (_, value) => (Number.isFinite(value) ? label(value) : "-");
}

/**
 * @param {DOMStringMap[]} lines
 * @param {number} index
 * @returns {uPlot.Series}
 */
function seriesOf(lines, index) {
  const { name, line = "", shape } = lines[index];
  const stroke = () =>
    !emphasised.has(line) && lines.some(other => emphasised.has(other.line ?? ""))
      ? FADED
      : pageColour(shape === "limit" ? "nak" : line) || PALETTE[index % PALETTE.length];
  if (shape === "dots") {
    return { label: name, stroke, paths: () => null, points: { show: true, size: 5, fill: stroke } };
  }
  const paths = shape === "line" ? uPlot.paths.linear?.() : uPlot.paths.stepped?.({ align: 1 });
  const dash = shape === "limit" ? [5, 4] : [];
  return { label: name, stroke, width: 1.5, dash, paths, spanGaps: true, points: { show: false } };
}

/**
 * Of several values at one time, the last counts.
 * @param {DOMStringMap} line
 * @returns {uPlot.AlignedData}
 */
function tableOf(line) {
  /** @type {number[][]} */
  const [nanos, values] = JSON.parse(`[${line.nanos},${line.values}]`);
  const points = [...new Map(nanos.map((time, i) => [time, values[i]]))].sort((one, other) => one[0] - other[0]);
  return [points.map(point => point[0]), points.map(point => point[1])];
}

/**
 * @param {uPlot} chart
 * @param {number} nanos
 */
function shade(chart, nanos) {
  const { left, top, width, height } = chart.bbox;
  if (nanos > 0) {
    chart.ctx.save();
    chart.ctx.fillStyle = FADED;
    chart.ctx.fillRect(left, top, Math.max(0, Math.min(width, chart.valToPos(nanos, "x", true) - left)), height);
    chart.ctx.restore();
  }
}

/** @param {HTMLElement} figure */
function drawChart(figure) {
  const { unit = "", height, shaded } = figure.dataset;
  const label = VALUE_LABELS[unit];
  const lines = [...figure.querySelectorAll("template")].map(template => template.dataset);
  const rule = { stroke: () => pageColour("line"), width: 1 };
  const axis = { stroke: () => pageColour("quiet"), grid: rule, ticks: rule, incrs: WHOLE_STEPS };
  const size = () => ({ width: figure.clientWidth, height: Number(height) });
  /** @type {uPlot.Options} */
  const options = {
    ...size(),
    padding: [10, 28, 0, 0],
    cursor: { focus: { prox: lines.length > 4 ? 8 : -1 } },
    scales: {
      x: { time: false },
      y: { range: (_, min, max) => (unit === "psn" ? [min - 1, max + 1] : [0, Math.max(max + 1, max * 1.05)]) },
    },
    axes: [
      { ...axis, size: 30, space: 90, values: (_, ticks) => ticks.map(timeLabel) },
      { ...axis, size: 80, space: 24, values: (_, ticks) => ticks.map(label) },
    ],
    series: [
      { label: "time", value: orDash(timeLabel) },
      ...lines.map((_, index) => ({ ...seriesOf(lines, index), value: orDash(label) })),
    ],
    hooks: { drawClear: [chart => shade(chart, Number(shaded))] },
  };
  const chart = new uPlot(options, uPlot.join(lines.map(tableOf)), figure);
  charts.set(figure, chart);
  new ResizeObserver(() => chart.width !== figure.clientWidth && chart.setSize(size())).observe(figure);
}

document.querySelectorAll(/** @type {"figure"} */ ("figure.chart")).forEach(drawChart);
