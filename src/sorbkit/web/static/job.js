// Shows a job's progress. Once it has ended, its address gives the result.
const stages = document.getElementById("stages");

function bar([name, done, total]) {
  const label = Object.assign(document.createElement("label"), { textContent: name });
  label.append(Object.assign(document.createElement("progress"), { max: total, value: done }));
  return label;
}

async function poll() {
  try {
    const response = await fetch(stages.dataset.status);
    const job = response.ok ? await response.json() : {};
    if (job.state !== "running") return location.replace(location.pathname);
    if (job.stages.length) stages.replaceChildren(...job.stages.map(bar));
  } catch {
    stages.textContent = "The app does not answer. Start it again; all that was finished is kept.";
  }
  setTimeout(poll, 400);
}
poll();
