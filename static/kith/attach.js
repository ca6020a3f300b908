// A file that is chosen or dropped in the chat joins the conversation's project.
const picker = document.getElementById("attach");
const attached = document.getElementById("attached");

async function attach(files) {
  if (!files.length) return;
  const body = new FormData(composer);
  for (const file of files) body.append("files", file);
  showNotice(`Reading ${[...files].map((file) => file.name).join(", ")}…`);
  try {
    const response = await fetch(picker.dataset.url, { method: "POST", body, headers: { "HX-Request": "true" } });
    if (!response.ok) return showNotice(await reasonIn(response), true);
    const { project, notice } = await response.json();
    openProject(project);
    showNotice(notice);
  } catch {
    showNotice("Kith cannot be reached, so check that it is running.", true);
  } finally {
    picker.value = "";
  }
}

function reasonIn(response) {
  const isSentence = response.headers.get("Content-Type")?.startsWith("text/plain");
  return isSentence ? response.text() : "That did not work, so reload the page and try again.";
}

function showNotice(text, isBad = false) {
  attached.textContent = text;
  attached.classList.toggle("bad", isBad);
  attached.hidden = false;
}

// The next message must name it.
function openProject(name) {
  let field = composer.elements.project;
  if (!field) field = composer.appendChild(Object.assign(document.createElement("input"), { type: "hidden", name: "project" }));
  if (field.options && ![...field.options].some(({ value }) => value === name)) field.add(new Option(name, name));
  field.value = name;
}

picker.addEventListener("change", () => attach(picker.files));
document.querySelector("[data-attach]").addEventListener("click", () => picker.click());
composer.addEventListener("htmx:beforeRequest", () => (attached.hidden = true));
document.addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  attach(event.dataTransfer.files);
});
