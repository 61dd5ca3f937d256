// Shows a job's progress, and moves on when it ends.
const stages = document.getElementById("stages");

function bar([name, done, total]) {
  const label = Object.assign(document.createElement("label"), { textContent: name });
  label.append(Object.assign(document.createElement("progress"), { max: total, value: done }));
  return label;
}

async function poll() {
  try {
    const job = await (await fetch(`${location.pathname}/status`)).json();
    if (job.state === "done") return location.replace(encodeURI(job.next));
    if (job.state !== "running") return location.reload();
    if (job.stages.length) stages.replaceChildren(...job.stages.map(bar));
  } catch {
    stages.textContent = "The app does not answer. Start it again; finished runs are kept.";
  }
  setTimeout(poll, 500);
}
poll();
