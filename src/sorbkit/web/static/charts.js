// Draws one sweep of the explorer.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"); // Plotly reads tags in labels

function drawSweep(chart, data, label, q) {
  const line = (y, more) => ({ x: data.x, y, mode: "lines", hoverinfo: "skip", showlegend: false, ...more });
  const dots = (on, name, marker) => {
    const kept = (list) => list.filter((_, i) => data.measured.on_curve[i] === on);
    return { x: kept(data.measured.x), y: kept(data.measured.q), mode: "markers", name, marker };
  };
  const dashed = { line: { color: "#8a9099", width: 1, dash: "dot" } };
  Plotly.react(chart, [
    line(data.low, { line: { width: 0 } }),
    line(data.high, { line: { width: 0 }, fill: "tonexty", fillcolor: "rgba(0,114,178,0.16)", name: "90% interval", showlegend: true }),
    ...(data.before ? [line(data.before.low, dashed), line(data.before.high, { ...dashed, name: "Before the assays", showlegend: true })] : []),
    line(data.q, { line: { color: "#0072b2", width: 2.5 }, name: "Predicted", hoverinfo: "x+y", showlegend: true }),
    dots(false, "Other settings", { color: "#8a9099", size: 6, symbol: "circle-open" }),
    dots(true, "Measured", { color: "#1c2530", size: 7 }),
    { x: [data.set], y: [q], mode: "markers", name: "Your setting", marker: { color: "#d55e00", size: 11, symbol: "diamond" } },
  ], {
    margin: { l: 54, r: 8, t: 12, b: 112, autoexpand: false }, font: { family: "system-ui, sans-serif", size: 12 },
    xaxis: { title: { text: plain(label) }, type: data.log ? "log" : "linear", dtick: data.log ? 1 : undefined, zeroline: false },
    yaxis: { title: { text: "q (mg/g)" }, rangemode: "tozero" },
    legend: { orientation: "h", x: -0.12, y: -0.19, yanchor: "top", font: { size: 10 }, entrywidth: 0.5, entrywidthmode: "fraction", traceorder: "normal" },
  }, { displayModeBar: false, responsive: true });
}
