// The chat's behaviour in the browser: the box, choosing a message to reply to, and following new ones.
const scroller = document.getElementById("scroller");
const list = document.getElementById("messages");
const composer = document.getElementById("composer");
const indicator = composer.querySelector(".reply-indicator");
const { text: box, reply_to: replyTo, reply_guessed: replyGuessed, request_id: requestId, off_record: offRecord } = composer.elements;
const turns = () => [...document.querySelectorAll(".turn")];
const textOf = (turn) => turn.querySelector(".text").textContent.trim();

// Replying

let selectedByKith = false;

function select(turn, byKith = false) {
  replyTo.value = turn?.dataset.id ?? "";
  selectedByKith = byKith;
  replyGuessed.value = turn && byKith && location.hash !== `#${turn.id}` ? "yes" : "";
  indicator.hidden = !turn;
  indicator.querySelector("q").textContent = turn ? textOf(turn) : "";
  showSelection();
  saveDraft();
}

function showSelection() {
  if (replyTo.value && !document.getElementById(`message-${replyTo.value}`)) return select(null);
  for (const turn of turns()) {
    const message = turn.querySelector(".message");
    const selected = message.classList.toggle("message-selected", turn.dataset.id === replyTo.value);
    if (message.role === "button") message.ariaPressed = selected;
    if (selected && selectedByKith && !("pending" in turn.dataset)) return select(null);
  }
}

function toggle(turn) {
  if (turn.dataset.status === "writing") return;
  select(turn.dataset.id === replyTo.value ? null : turn);
  box.focus({ preventScroll: true });
}

// A half-typed message must never become the answer to a question that its writer has not seen.
function offer(turn) {
  if (turn && "pending" in turn.dataset && !box.value && (!replyTo.value || selectedByKith)) select(turn, true);
}

document.addEventListener("click", ({ target }) => {
  const turn = target.closest(".turn");
  const isPlainClick = target.closest(".message") && !target.closest("a") && getSelection().isCollapsed;
  if (target.closest("[data-cancel-reply]")) {
    select(null);
    box.focus();
  } else if (isPlainClick || target.closest("[data-select]")) {
    toggle(turn);
  } else if (target.closest("[data-copy]")) {
    copy(target.closest("[data-copy]").dataset.copy);
  } else if (target.closest("[data-speak]")) {
    speechSynthesis.cancel();
    speechSynthesis.speak(new SpeechSynthesisUtterance(textOf(turn)));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") select(null);
  if (event.target.matches(".message") && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    toggle(event.target.closest(".turn"));
  }
});

// A button that goes lets the next one move under the pointer, where a double click would undo or delete that too.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest(".note button, .offer button")) return;
  event.stopPropagation();
  event.preventDefault();
}

list?.addEventListener("click", ignoreSecondClick, { capture: true });

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    tell("Copied.");
  } catch {
    tell("The browser allows copying only on localhost or over HTTPS, so select the text instead.");
  }
}

// The box

const projectChoice = composer.querySelector("select[name=project]");
let sent = "";
let draftName = location.pathname;
// Enter was pressed again while a message was on its way.
let sendsNext = false;

// The words are kept with all that says where they go, or a secret could come back on the record.
function saveDraft() {
  if (!box.value && !offRecord?.checked) return drafts.drop(draftName);
  const choices = { offRecord: offRecord?.checked, project: projectChoice?.value, replyTo: replyTo.value, selectedByKith };
  drafts.write(draftName, { text: box.value, sendsNext, ...choices });
}

function restoreDraft() {
  const draft = drafts.read(draftName);
  if (!draft) return;
  box.value ||= draft.text;
  if (offRecord) offRecord.checked ||= draft.offRecord;
  if ([...(projectChoice?.options ?? [])].some(({ value }) => value && value === draft.project)) projectChoice.value = draft.project;
  select(document.getElementById(`message-${draft.replyTo}`), draft.selectedByKith);
  if (draft.sendsNext) document.addEventListener("DOMContentLoaded", () => setTimeout(sendNext));
}

function fitBox() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
  saveDraft();
}

box.addEventListener("input", fitBox);
composer.addEventListener("change", saveDraft);
document.addEventListener("keydown", (event) => {
  if (!event.target.matches("textarea") || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  if (event.target.value.trim()) event.target.form.requestSubmit();
});

function startEditing({ target }) {
  if (!target.matches(".editing[open]")) return;
  const field = target.querySelector("textarea");
  field.value = drafts.read(target.closest(".turn").id) ?? field.value;
  field.focus();
  field.setSelectionRange(field.value.length, field.value.length);
}

list?.addEventListener("toggle", startEditing, { capture: true });
list?.addEventListener("input", ({ target }) => target.matches("textarea") && drafts.write(target.closest(".turn").id, target.value));
list?.addEventListener("htmx:beforeOnLoad", ({ target, detail }) => {
  if (target.matches(".editing form") && detail.xhr.status < 400) drafts.drop(target.closest(".turn").id);
});

composer.addEventListener("submit", () => (sendsNext = composer.matches(".htmx-request")), { capture: true });
composer.addEventListener("htmx:beforeRequest", () => (sent = box.value));

composer.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (draftName !== location.pathname) return; // The next page sends it.
  if (sendsNext && detail.successful) setTimeout(sendNext);
  sendsNext = false;
  saveDraft();
});

function sendNext() {
  if (box.value.trim()) composer.requestSubmit();
}

// The text and its id stay until Kith has the message, so that sending it again cannot make a second one.
composer.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (detail.xhr.status >= 400) return;
  box.value = box.value.startsWith(sent) ? box.value.slice(sent.length) : box.value;
  requestId.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  // A first message leads to its conversation's page, and what was typed meanwhile goes along.
  drafts.drop(draftName);
  draftName = detail.xhr.getResponseHeader("HX-Redirect") ?? draftName;
  select(null);
  fitBox();
  following = true;
});

// Following the conversation

const announcer = document.getElementById("announcer");
const heard = new Map(turns().map((turn) => [turn.dataset.id, textOf(turn)]));
const toBottom = () => (scroller.scrollTop = scroller.scrollHeight);
let following = !location.hash;
let heightBefore = 0;
const carriedOut = () => [...document.querySelectorAll(".offer.carried-out")].map(({ id }) => id);
let carriedOutAtLoad = carriedOut();

scroller.addEventListener("scroll", () => {
  following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
});

list?.addEventListener("htmx:configRequest", ({ target, detail }) => {
  if (target !== list) return;
  const watched = turns().slice(-12);
  detail.parameters.after = watched.at(-1)?.dataset.id ?? 0;
  detail.parameters.shown = turns().slice(-300).map(({ dataset }) => dataset.id).join(" ");
  detail.parameters.digests = watched.map(({ dataset }) => `${dataset.id}:${dataset.digest}`).join(" ");
});

list?.addEventListener("htmx:oobBeforeSwap", (event) => {
  const isGone = !event.detail.fragment.querySelector(".message");
  if (!isGone && event.detail.target.querySelector(".menu[open]")) event.preventDefault();
});

// The whole conversation was deleted in another tab. Whatever is in the box stays.
list?.addEventListener("htmx:responseError", ({ target, detail }) => {
  if (target !== list || detail.xhr.status !== 404 || !turns().length) return;
  list.replaceChildren();
  document.querySelector("h1").textContent = document.title = "Deleted conversation";
  composer.append(Object.assign(document.createElement("input"), { type: "hidden", name: "is_new" }));
  select(null);
});

list?.addEventListener("htmx:beforeSwap", () => (heightBefore = scroller.scrollHeight - scroller.scrollTop));

list?.addEventListener("htmx:afterSwap", ({ detail }) => {
  const isOlder = detail.requestConfig.elt.matches(".older");
  if (isOlder) scroller.scrollTop = scroller.scrollHeight - heightBefore;
  const seen = new Set();
  for (const turn of turns()) {
    if (seen.has(turn.id)) turn.remove();
    else notice(turn, isOlder);
    seen.add(turn.id);
  }
  // Forgetting may have taken titles and notes from anywhere on the page.
  if (!isOlder && carriedOut().some((id) => !carriedOutAtLoad.includes(id))) location.reload();
  if (isOlder) carriedOutAtLoad = carriedOut();
  showSelection();
  // A question arrives without moving the page.
  if (following && !isOlder && !turns().at(-1)?.matches(".turn-system")) toBottom();
});

function notice(turn, isOld) {
  const [before, text] = [heard.get(turn.dataset.id), textOf(turn)];
  heard.set(turn.dataset.id, text);
  if (isOld || turn.matches(".turn-user") || text === before) return;
  if (before === undefined) offer(turn);
  announce(text.startsWith(before ?? "") ? text.slice(before?.length) : text);
}

// Each piece is added as its own node, so that two that arrive together are both read, and neither twice.
function announce(text) {
  if (!text) return;
  const line = announcer.appendChild(document.createElement("p"));
  line.textContent = text;
  setTimeout(() => line.remove(), 30000);
}

// A first message and an edit both load the page anew, which may already hold some of the reply.
document.addEventListener("htmx:beforeOnLoad", ({ target, detail }) => {
  const loadsPage = target.matches(".topic, .editing form, #composer:has([name=is_new])");
  if (loadsPage && detail.xhr.status < 400) sessionStorage.setItem("awaits-reply", "yes");
});

// When the control that had the keyboard's focus is swapped away, as Stop is, the box takes over.
let keyboardFocus = null;
list?.addEventListener("focusin", ({ target }) => (keyboardFocus = target.matches(":focus-visible") ? target : null));
document.addEventListener("pointerdown", () => (keyboardFocus = null));
list?.addEventListener("htmx:afterSettle", () => {
  if (!keyboardFocus || keyboardFocus.isConnected) return;
  keyboardFocus = null;
  if (document.activeElement === document.body) box.focus({ preventScroll: true });
});

// The box, the reply bar and notices all take room from the conversation.
new ResizeObserver(() => following && toBottom()).observe(scroller);

// A reply keeps being watched through a restart of Kith.
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  list?.addEventListener(failure, ({ target, detail }) => {
    if (!target.matches(".dots")) return;
    if (detail.xhr.status === 404) target.closest(".turn").remove();
    else setTimeout(() => htmx.trigger(target, "retry"), 2000);
  });
}

restoreDraft();
fitBox();
const target = document.getElementById(location.hash.slice(1));
offer(target ?? turns().at(-1));
if (target) target.scrollIntoView({ block: "center" });
else toBottom();
const latest = turns().at(-1);
if (sessionStorage.getItem("awaits-reply") && latest?.matches(".turn-assistant")) announce(textOf(latest));
sessionStorage.removeItem("awaits-reply");
whileVisible("refresh", 3000);
