// Drop zones, a busy look while a form is sent, and unit menus that follow the chosen meaning.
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
