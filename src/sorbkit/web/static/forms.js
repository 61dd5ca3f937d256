// Drop zones, forms that are sent once, the Enter key, and controls that follow one another.
for (const zone of document.querySelectorAll(".drop")) {
  const input = zone.querySelector("input");
  input.addEventListener("click", () => { input.value = ""; }); // or a corrected file of the same name is no change
  input.addEventListener("change", () => input.files.length && zone.requestSubmit());
  zone.addEventListener("dragover", (event) => { event.preventDefault(); zone.classList.add("over"); });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => { event.preventDefault(); input.files = event.dataTransfer.files; zone.requestSubmit(); });
}

// A download leaves the page in place, so it must not leave its form busy.
document.addEventListener("submit", (event) => {
  if (event.target.hasAttribute("aria-busy")) event.preventDefault();
  else if (!event.submitter?.value.startsWith("download")) event.target.setAttribute("aria-busy", "true");
});
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.matches("[value^=download], a[download]")) event.preventDefault();
});

// A page that the browser kept in memory may be out of date.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// Enter moves on through the results of assays, and else presses the button that its part of the form names.
document.addEventListener("keydown", (event) => {
  const part = event.key === "Enter" && !event.isComposing && event.target.matches("input:not([type=file])") && event.target.closest("[data-enter]");
  if (!part) return;
  event.preventDefault();
  const results = [...part.querySelectorAll(".result")];
  const next = results.includes(event.target) && results.slice(results.indexOf(event.target) + 1).find((own) => !own.value);
  if (next) next.focus();
  else document.getElementById(part.dataset.enter).click();
});

// A new meaning has no unit until the user chooses one.
document.querySelector("[data-units]")?.addEventListener("change", ({ target, currentTarget }) => {
  if (!target.name.startsWith("meaning:")) return;
  const units = JSON.parse(currentTarget.dataset.units)[target.value];
  const menu = target.form.elements[target.name.replace("meaning:", "unit:")];
  menu.replaceChildren(new Option(units ? "Choose…" : "–", ""), ...(units ?? []).map((unit) => new Option(unit)));
  menu.required = Boolean(units);
});

// A limit is never left standing beside another goal.
const [goal, limit] = ["goal", "limit"].map((name) => document.getElementsByName(name)[0]);
if (goal && limit) {
  limit.addEventListener("input", () => { if (limit.value.trim()) goal.value = "dose"; });
  goal.addEventListener("change", () => { limit.value = goal.value === "dose" ? limit.defaultValue : ""; });
}
