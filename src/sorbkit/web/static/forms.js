// Drop zones, a busy look while a form is sent, and controls that follow one another.
for (const zone of document.querySelectorAll(".drop")) {
  const input = zone.querySelector("input");
  input.addEventListener("change", () => zone.requestSubmit());
  zone.addEventListener("dragover", (event) => { event.preventDefault(); zone.classList.add("over"); });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => { event.preventDefault(); input.files = event.dataTransfer.files; zone.requestSubmit(); });
}

document.addEventListener("submit", ({ target, submitter }) => {
  // A download leaves the page where it is, so it would stay busy for ever.
  if (![submitter?.name, submitter?.value].includes("download")) target.setAttribute("aria-busy", "true");
});
addEventListener("pageshow", () => document.querySelectorAll("[aria-busy]").forEach((form) => form.removeAttribute("aria-busy")));

document.querySelector("[data-units]")?.addEventListener("change", ({ target, currentTarget }) => {
  if (!target.name.startsWith("choice")) return;
  const units = JSON.parse(currentTarget.dataset.units)[target.value];
  const menu = currentTarget.elements[target.name.replace("choice", "unit")];
  menu.replaceChildren(...(units ? units.map((unit) => new Option(unit)) : [new Option("–", "")]));
  menu.required = Boolean(units);
});

// Among the columns, Enter reads the table again; the form's first button would start a fit.
document.querySelector("#reading details")?.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  document.getElementById("again").click();
});

// A field that only one goal uses is never left standing beside another goal.
for (const field of document.querySelectorAll("[data-goal]")) {
  const goal = field.form.querySelector("select[name=goal]");
  field.addEventListener("input", () => { if (field.value.trim()) goal.value = field.dataset.goal; });
  goal.addEventListener("change", () => { field.value = goal.value === field.dataset.goal ? field.defaultValue : ""; });
}
