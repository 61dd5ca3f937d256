// Sliders and live charts. Every number comes from the server.
const root = document.getElementById("explorer");
const inputs = new Map(JSON.parse(root.dataset.inputs).map((input) => [input.name, input]));
const materials = JSON.parse(root.dataset.materials);
const [menu, notes] = ["material", "notes"].map((id) => document.getElementById(id));
const axes = [...root.querySelectorAll(".axis")].filter((axis) => axis.options.length);
const LEVELS = { row: "Known material", material: "New material", study: "New study", ion: "New solute" };
// Sliders run a little past the data, so that users can see what happens there.
const STEPS = 200, BEYOND = 0.1;
let values, busy = false, stale = false;

const round = (number) => Number(number.toPrecision(3));
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"); // Plotly reads tags in labels

function fromSlider({ low, high, log }, step) {
  const share = (step / STEPS) * (1 + 2 * BEYOND) - BEYOND;
  const value = log ? low * (high / low) ** share : low + share * (high - low);
  return round(low > 0 ? Math.max(value, low / 2) : low === 0 ? Math.max(value, 0) : value);
}

function toSlider({ low, high, log }, value) {
  const share = log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  return ((share + BEYOND) / (1 + 2 * BEYOND)) * STEPS;
}

function draw(chart, data, axis, point) {
  const line = (y, more) => ({ x: data.x, y, mode: "lines", hoverinfo: "skip", showlegend: false, ...more });
  const dots = (on, name, marker) => {
    const kept = (list) => list.filter((_, i) => data.measured.on_curve[i] === on);
    return { x: kept(data.measured.x), y: kept(data.measured.q), mode: "markers", name, marker };
  };
  const dashed = { line: { color: "#8a9099", width: 1, dash: "dot" } };
  Plotly.react(chart, [
    line(data.q_low, { line: { width: 0 } }),
    line(data.q_high, { line: { width: 0 }, fill: "tonexty", fillcolor: "rgba(0,114,178,0.16)", name: "90% interval", showlegend: true }),
    ...(data.before ? [line(data.before.q_low, dashed), line(data.before.q_high, { ...dashed, name: "Before the assays", showlegend: true })] : []),
    line(data.q_pred, { line: { color: "#0072b2", width: 2.5 }, name: "Predicted", hoverinfo: "x+y", showlegend: true }),
    dots(false, "Other settings", { color: "#8a9099", size: 6, symbol: "circle-open" }),
    dots(true, "Measured", { color: "#1c2530", size: 7 }),
    { x: [values[axis]], y: [point.q_pred], mode: "markers", name: "Your setting", marker: { color: "#d55e00", size: 11, symbol: "diamond" } },
  ], {
    margin: { l: 54, r: 8, t: 12, b: 112, autoexpand: false }, font: { family: "system-ui, sans-serif", size: 12 },
    xaxis: { title: { text: plain(inputs.get(axis).label) }, type: data.log ? "log" : "linear", dtick: data.log ? 1 : undefined, zeroline: false },
    yaxis: { title: { text: "q (mg/g)" }, rangemode: "tozero" },
    legend: { orientation: "h", x: -0.12, y: -0.19, yanchor: "top", font: { size: 10 }, entrywidth: 0.5, entrywidthmode: "fraction", traceorder: "normal" },
  }, { displayModeBar: false, responsive: true });
}

function show({ point, beyond_the_data: outside, charts }) {
  const texts = {
    uptake: round(point.q_pred), interval: `${round(point.q_low)} to ${round(point.q_high)}`, level: LEVELS[point.level],
    removal: point.removal_pred == null ? "–" : `${point.removal_pred.toFixed(1)}%`,
  };
  for (const [id, text] of Object.entries(texts)) document.getElementById(id).textContent = text;
  notes.className = outside ? "warning" : "soft";
  notes.textContent = (outside ? "You have left the data: " : "") + point.notes;
  charts.forEach((data, i) => draw(root.querySelectorAll(".chart")[i], data, axes[i].value, point));
}

// One request at a time: moves made meanwhile are covered by the next.
async function update() {
  if (busy) { stale = true; return; }
  busy = true;
  const started = performance.now();
  try {
    const body = JSON.stringify({ material: materials[menu.value].index, values, axes: axes.map((axis) => axis.value) });
    const response = await fetch(root.dataset.url, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    const result = await response.json();
    if (!response.ok) throw new Error(result.detail);
    show(result);
  } catch (error) {
    Object.assign(notes, { className: "warning", textContent: `No prediction: ${error.message}` });
  }
  performance.measure("move", { start: started });
  busy = false;
  if (stale) { stale = false; update(); }
}

function start() {
  values = { ...materials[menu.value].values };
  for (const control of root.querySelectorAll(".control")) {
    const name = control.dataset.name, [field, slider] = control.querySelectorAll("input, select");
    field.value = slider && values[name] !== null ? Number(values[name].toPrecision(4)) : values[name] ?? "";
    if (slider) slider.value = toSlider(inputs.get(name), values[name]);
  }
  update();
}

for (const control of root.querySelectorAll(".control")) {
  const name = control.dataset.name, [field, slider] = control.querySelectorAll("input, select");
  control.addEventListener("input", ({ target }) => {
    if (target === slider) field.value = fromSlider(inputs.get(name), Number(slider.value));
    values[name] = field.value === "" ? null : slider ? Number(field.value) : field.value;
    if (slider && target === field) slider.value = toSlider(inputs.get(name), values[name]);
    update();
  });
}
const preferred = ["c0", "ceiling", "time", "ph", ...inputs.keys()].filter((name) => [...(axes[0]?.options ?? [])].some((option) => option.value === name));
axes.forEach((axis, i) => { axis.value = [...new Set(preferred)][i] ?? preferred[0]; axis.addEventListener("change", update); });
menu.addEventListener("change", start);
start();
