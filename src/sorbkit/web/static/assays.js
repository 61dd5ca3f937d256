// Keeps each box of the list as it is left, so that nothing typed is lost to another button or page.
const list = document.getElementById("assays");

list?.addEventListener("input", () => {
  // Both were meant for the list as the page came.
  for (const id of ["calibrate", "undo"]) document.getElementById(id)?.setAttribute("hidden", "");
  document.getElementById("check").classList.add("primary");
});

list?.addEventListener("change", async ({ target: { name, value } }) => {
  const shown = () => JSON.parse(list.elements.shown.value);
  const body = new URLSearchParams({ step: "keep", [name]: value, shown: JSON.stringify({ [name]: shown()[name] }) });
  const response = await fetch(list.getAttribute("action"), { method: "POST", body, keepalive: true }).catch(() => null);
  if (response?.ok) list.elements.shown.value = JSON.stringify({ ...shown(), [name]: value.trim() });
});
