// The explorer's controls. Every number comes from the server, and the whole state is in the address.
const byId = (id) => document.getElementById(id);
const root = byId("explorer");
const inputs = new Map(JSON.parse(root.dataset.inputs).map((input) => [input.name, input]));
const biochars = new Map(JSON.parse(root.dataset.biochars).map((biochar) => [biochar.index, biochar]));
const axes = [...root.querySelectorAll(".axis")].filter((axis) => axis.options.length);
const charts = [...root.querySelectorAll(".chart")];
const controls = [...root.querySelectorAll(".control")].map((element) => ({
  element, name: element.dataset.name,
  menu: element.querySelector("select"), box: element.querySelector(".typed"), slider: element.querySelector("[type=range]"),
}));
// Sliders run a little past the data, so that users can see what happens there.
const STEPS = 200, BEYOND = 0.1;
// Safari refuses an address that changes too often.
const QUIET_MS = 150;
let state, remembering, busy = false, stale = false;

function fromSlider({ low, high, log, possible: [least, most] }, step) {
  const share = (step / STEPS) * (1 + 2 * BEYOND) - BEYOND;
  const value = log ? low * (high / low) ** share : low + share * (high - low);
  const floor = low > 0 ? low / 2 : low === 0 ? 0 : -Infinity;
  return Number(Math.min(Math.max(value, floor, least ?? -Infinity), most ?? Infinity).toPrecision(3));
}

function toSlider({ low, high, log }, value) {
  const share = log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
  return ((share + BEYOND) / (1 + 2 * BEYOND)) * STEPS;
}

const valueOf = (name) => state.edits[name] ?? biochars.get(state.biochar).values[name] ?? "";

function offerAssays(link) {
  const described = controls.filter(({ name }) => name === "solute" || inputs.get(name).role !== "condition");
  link.href = `${link.dataset.address}?${new URLSearchParams(described.map(({ name }) => [`in:${name}`, valueOf(name)]))}`;
}

// Without a result, nothing of the last one may stay.
function show(result, refusal) {
  Object.assign(byId("sentence"), { textContent: result?.sentence ?? `No prediction: ${refusal}`, className: result ? "lead" : "warning" });
  byId("notes").textContent = result?.notes.join(" ") ?? "";
  const [doubts, link] = byId("doubts").children;
  doubts.textContent = result?.doubts.join(" ") ?? "";
  byId("doubts").hidden = !doubts.textContent;
  link.hidden = result?.level === "row";
  offerAssays(link);
  byId("legend").hidden = !result;
  byId("legend").querySelector(".before").hidden = !result?.charts[0]?.before;
  if (!result) return charts.forEach((chart) => Plotly.purge(chart));
  result.charts.forEach((data, i) => drawSweep(charts[i], data, inputs.get(state.axes[i]).label, result.q));
}

// One request at a time: moves made meanwhile are covered by the next.
async function update() {
  byId("reset").disabled = !Object.keys(state.edits).length;
  clearTimeout(remembering);
  remembering = setTimeout(() => history.replaceState(null, "", `#${encodeURIComponent(JSON.stringify({ ...state, biochar: biochars.get(state.biochar).title }))}`), QUIET_MS);
  if (busy) { stale = true; return; }
  busy = true;
  const started = performance.now(), asked = structuredClone(state);
  try {
    const response = await fetch(root.dataset.url, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(asked) });
    const result = await response.json();
    const isOfThePage = asked.biochar === state.biochar && `${asked.axes}` === `${state.axes}`;
    if (isOfThePage) show(response.ok ? result : null, result.detail);
  } catch {
    show(null, "the app does not answer.");
  }
  performance.measure("move", { start: started });
  busy = false;
  if (stale) { stale = false; update(); }
}

function start(from) {
  state = from;
  byId("biochar").value = state.biochar;
  axes.forEach((axis, i) => { axis.value = state.axes[i]; });
  for (const { name, menu, box, slider } of controls) {
    const value = valueOf(name);
    box.value = typeof value === "number" ? Number(value.toPrecision(4)) : value;
    if (slider) slider.value = toSlider(inputs.get(name), Number(value));
    if (!menu) continue;
    menu.value = value;
    box.hidden = menu.selectedIndex >= 0;
    if (!box.hidden) menu.selectedIndex = menu.options.length - 1;
  }
  update();
}

function stateInAddress() {
  try {
    const kept = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    // By its title, since a calibration numbers the biochars anew.
    const { index } = [...biochars.values()].find(({ title }) => title === kept.biochar);
    return kept.edits && kept.axes.length === axes.length && kept.axes.every((name) => inputs.has(name)) ? { ...kept, biochar: index } : null;
  } catch {
    return null;
  }
}

function firstState() {
  const offered = [...(axes[0]?.options ?? [])].map((option) => option.value);
  const preferred = [...new Set(["c0", "ceiling", "time", "ph", ...offered])].filter((name) => offered.includes(name));
  return { biochar: [...biochars.keys()][0], edits: {}, axes: axes.map((_, i) => preferred[i] ?? preferred[0]) };
}

for (const { element, name, menu, box, slider } of controls) {
  element.addEventListener("input", ({ target }) => {
    if (target === slider) box.value = fromSlider(inputs.get(name), Number(slider.value));
    if (target === box && slider) slider.value = toSlider(inputs.get(name), Number(box.value.replace(",", ".")));
    if (target === menu) {
      Object.assign(box, { value: menu.value, hidden: !menu.selectedOptions[0].matches(".another") });
      if (!box.hidden) box.focus();
    }
    state.edits[name] = box.value;
    update();
  });
}
axes.forEach((axis, i) => axis.addEventListener("change", () => { state.axes[i] = axis.value; update(); }));
byId("biochar").addEventListener("change", ({ target }) => start({ ...state, biochar: Number(target.value), edits: {} }));
byId("reset").addEventListener("click", () => start({ ...state, edits: {} }));
root.querySelector("form").addEventListener("submit", (event) => { event.preventDefault(); event.stopPropagation(); });
addEventListener("hashchange", () => start(stateInAddress() ?? firstState()));
start(stateInAddress() ?? firstState());
