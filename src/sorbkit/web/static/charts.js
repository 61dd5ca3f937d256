// Draws one sweep of the explorer. Its legend is in the page, since Plotly's own takes as long as the rest.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"); // Plotly reads tags in labels

function drawSweep(chart, data, label, q) {
  const outline = ({ low, high }, more) => ({
    x: [...data.x, ...[...data.x].reverse()], y: [...low, ...[...high].reverse()], mode: "lines", hoverinfo: "skip", ...more,
  });
  const { x, q: y, on_curve: isOnCurve } = data.measured;
  const dots = (on, marker) => ({ x: x.filter((_, i) => isOnCurve[i] === on), y: y.filter((_, i) => isOnCurve[i] === on), mode: "markers", hoverinfo: "x+y", marker });
  Plotly.react(chart, [
    outline(data, { line: { width: 0 }, fill: "toself", fillcolor: "rgba(0,114,178,0.16)" }),
    ...(data.before ? [outline(data.before, { line: { color: "#8a9099", width: 1, dash: "dot" } })] : []),
    { x: data.x, y: data.q, mode: "lines", line: { color: "#0072b2", width: 2.5 }, hoverinfo: "x+y" },
    dots(false, { color: "#8a9099", size: 6, symbol: "circle-open" }),
    dots(true, { color: "#1c2530", size: 7 }),
    { x: [data.set], y: [q], mode: "markers", hoverinfo: "x+y", marker: { color: "#d55e00", size: 11, symbol: "diamond" } },
  ], {
    margin: { l: 54, r: 8, t: 12, b: 48, autoexpand: false }, font: { family: "system-ui, sans-serif", size: 12 }, showlegend: false,
    xaxis: { title: { text: plain(label), standoff: 6 }, type: data.log ? "log" : "linear", dtick: data.log ? 1 : undefined, zeroline: false, fixedrange: true },
    yaxis: { title: { text: "q (mg/g)" }, rangemode: "tozero", fixedrange: true },
  }, { displayModeBar: false, responsive: true });
}
