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

// Opening a conversation loads the page anew, which would lose its place in a long list.
document.getElementById("conversations")?.addEventListener(
  "htmx:afterSettle",
  ({ target }) => target.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }),
  { once: true },
);

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(except);
}

// On a phone the sidebar covers the page, which takes no focus meanwhile.
const sidebarButton = document.querySelector("[data-toggle-sidebar]");
const isSidebarOpen = () => sidebarButton?.ariaExpanded === "true";

function showSidebar(open) {
  sidebarButton.ariaExpanded = open;
  for (const covered of document.querySelectorAll("#main, .skip")) covered.inert = open;
  (open ? document.querySelector("#sidebar a") : sidebarButton).focus();
}

matchMedia("(max-width: 50rem)").addEventListener("change", () => isSidebarOpen() && showSidebar(false));

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  if (sidebarButton?.contains(target)) showSidebar(true);
  else if (isSidebarOpen() && !target.closest("#sidebar")) showSidebar(false);
});

document.addEventListener("keyup", ({ key, target }) => key === "Tab" && closeMenus(target));

// Escape undoes one thing at a time, so other listeners hear it only when nothing was open.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  const menu = document.querySelector(".menu[open]");
  if (!menu && !isSidebarOpen()) return;
  event.stopImmediatePropagation();
  if (!menu) return showSidebar(false);
  menu.open = false;
  menu.querySelector("summary").focus();
});

document.addEventListener("submit", ({ target, submitter }) => {
  if (target.dataset.busy && submitter) submitter.textContent = target.dataset.busy;
});

for (const input of document.querySelectorAll("[data-time-zone]")) {
  input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// Waiting questions show in the tab's title and on the installed app's icon, also while the page is hidden.
document.addEventListener("htmx:afterSettle", () => {
  const waiting = Number(document.querySelector("[data-waiting]")?.dataset.waiting ?? 0);
  document.title = (waiting ? `(${waiting}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  navigator.setAppBadge?.(waiting).catch(() => {});
});
setInterval(() => document.hidden && htmx.trigger(document.body, "hidden-refresh"), 60000);

whileVisible("slow-refresh", 20000);
