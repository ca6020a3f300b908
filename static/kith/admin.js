// What the stock admin lacks: names for its cells and autocomplete boxes, and filters that close like menus.
const headings = [...document.querySelectorAll("#result_list thead .text")].map((text) => text.textContent.trim());

for (const cell of document.querySelectorAll("#result_list tbody td:not(.action-checkbox)")) {
  cell.dataset.label = headings[cell.cellIndex]; // Shown on a phone, where rows are stacked.
  cell.querySelector("input, select")?.setAttribute("aria-label", cell.dataset.label);
}

window.django?.jQuery(() => {
  for (const select of document.querySelectorAll(".admin-autocomplete")) {
    select.parentElement.querySelector(".select2-search__field")?.setAttribute("aria-label", select.labels[0].textContent);
  }
});

document.addEventListener("click", ({ target }) => {
  for (const filter of document.querySelectorAll(".filters [open]")) filter.open = filter.contains(target);
});

document.addEventListener("keydown", ({ key }) => {
  const filter = document.querySelector(".filters [open]");
  if (key !== "Escape" || !filter) return;
  filter.open = false;
  filter.querySelector("summary").focus();
});

// The keys that answer a review card. One that is held down must not answer the next card too.
document.addEventListener("keydown", ({ key, repeat, altKey, ctrlKey, metaKey, target }) => {
  if (repeat || altKey || ctrlKey || metaKey || target.matches("input, textarea, select")) return;
  const answers = [...document.querySelectorAll(".review [aria-keyshortcuts]")];
  answers.find((answer) => answer.getAttribute("aria-keyshortcuts") === key.toLowerCase())?.click();
});
