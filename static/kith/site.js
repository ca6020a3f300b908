// What every page does: errors in words, menus that close, and refreshing only while it is looked at.
const toast = document.getElementById("toast");
let toastTimer;

function tell(text) {
  toast.textContent = text;
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), 6000);
}

function whileVisible(event, milliseconds) {
  const fire = () => document.hidden || htmx.trigger(document.body, event);
  setInterval(fire, milliseconds);
  document.addEventListener("visibilitychange", fire);
}

// htmx shows nothing for a refusal. A failed poll needs no words, since the next one follows.
document.addEventListener("htmx:responseError", ({ detail: { xhr, requestConfig } }) => {
  if (requestConfig.verb === "get") return;
  const isSentence = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  tell(isSentence ? xhr.responseText : "That did not work, so reload the page and try again.");
});
document.addEventListener("htmx:sendError", ({ detail }) => {
  if (detail.requestConfig.verb !== "get") tell("Kith cannot be reached, so check that it is running.");
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(except);
}

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  const toggle = document.querySelector("[data-toggle-sidebar]");
  if (!toggle || target.closest("#sidebar")) return;
  const opens = toggle.contains(target) && toggle.ariaExpanded !== "true";
  toggle.ariaExpanded = opens;
  if (opens) document.querySelector("#sidebar a").focus();
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  closeMenus(null);
  document.querySelector("[data-toggle-sidebar]")?.setAttribute("aria-expanded", "false");
});

document.addEventListener("submit", ({ target, submitter }) => {
  if (target.dataset.busy && submitter) submitter.textContent = target.dataset.busy;
});

for (const input of document.querySelectorAll("[data-time-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

whileVisible("slow-refresh", 20000);
