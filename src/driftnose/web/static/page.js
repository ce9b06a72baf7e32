// The server draws every view. This script sends forms and files, swaps in the reply, and watches for changes.

const POLL_MS = 1000;
const PAUSE_MS = 250; // of quiet before the slow parts of a view are fetched
const CONFLICT = 409; // such a reply is the view as it now stands, with the refusal in it

const find = (selector) => document.querySelector(selector);
const token = new URLSearchParams(location.search).get("token");
const address = (path, fields) => `${path}?${new URLSearchParams({ token, ...fields })}`;
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const pauseKeys = (reason) => document.dispatchEvent(new CustomEvent("pause-keys", { detail: reason }));

const chosen = new WeakMap(); // each form's files
let busy = false;
let edited = false;
let submissions = 0;
let slowPartsTimer;

class Refusal extends Error {
  notice; // as the server drew it, with the controls that settle it
}

async function request(url, options) {
  const response = await fetch(url, options);
  const text = await response.text();
  if (response.ok || response.status === CONFLICT) return text;
  const notice = parse(text).querySelector(".refusal");
  throw Object.assign(new Refusal(notice?.querySelector("p").textContent ?? text), { notice });
}

function toast(text = "") {
  if (find("#toast").textContent !== text) find("#toast").textContent = text;
}

function show(html) {
  const page = parse(html);
  const [before, after] = [find("#view"), page.querySelector("#view")];
  // Only the keyboard's focus is kept. A ring around the class that was last clicked would look like a suggestion.
  const focused = find(":focus-visible");
  const path = after.dataset.address.split("?")[0];
  after.querySelector("#appraisal")?.append(...(find("#appraisal")?.childNodes ?? []));
  for (const { id } of before.querySelectorAll("details[id][open]")) {
    after.querySelector(`#${id}`)?.setAttribute("open", "");
  }
  before.replaceWith(after);
  document.title = page.title;
  if (path !== location.pathname) scrollTo(0, 0);
  history.replaceState(null, "", after.dataset.address);
  const heir = find("[autofocus]") ?? (focused?.id && document.getElementById(focused.id));
  if (heir) heir.focus({ preventScroll: true });
  if (heir?.type === "search") heir.selectionStart = heir.value.length;
  (find("#outcome") ?? find("#sample"))?.scrollIntoView({ block: "nearest" });
  find("#spoken").textContent = [...after.querySelectorAll("[data-spoken]")].map((part) => part.innerText).join(". ");
  if (find(".conflict")) pauseKeys("The last answer was not saved.");
  edited = false;
  prepare();
}

function prepare() {
  if (find("#by")) find("#by").value = localStorage.getItem("by") ?? "";
  clearTimeout(slowPartsTimer);
  // A failure leaves the view as it is: the next poll reports its cause.
  slowPartsTimer = setTimeout(() => loadSlowParts().catch(console.warn), PAUSE_MS);
}

async function loadSlowParts() {
  const [appraisal, partial] = [find("#appraisal"), find("#partial")];
  if (appraisal) appraisal.innerHTML = await request(appraisal.dataset.source);
  if (!partial) return;
  await request(partial.dataset.source);
  if (partial.isConnected) await redraw();
}

async function upload(files) {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const key = await request(address("/upload", { size }), { method: "POST" });
  for (const [done, file] of files.entries()) {
    toast(files.length > 1 ? `Copying file ${done + 1} of ${files.length}` : `Copying ${file.name}`);
    // A browser cannot read a file that was saved again after it was chosen.
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Refusal(`${file.name} has changed or cannot be read. Choose it again.`);
    });
    const name = file.webkitRelativePath || file.name;
    await request(address("/upload", { upload: key, name }), { method: "PUT", body: file });
  }
  toast("Reading and checking");
  return key;
}

// What was settled in a refusal goes into the form itself, so that it still holds after a second refusal.
function settle(form, button) {
  const controls = [...form.querySelectorAll(".remedy input"), ...(button?.closest(".remedy") ? [button] : [])];
  find(".refusal")?.remove();
  for (const control of controls) if (control.name && control.value) keep(form, control);
}

function keep(form, { name, value }) {
  const field = form.querySelector(`:not(button)[name="${CSS.escape(name)}"]`);
  if (field?.type === "textarea") field.value = `${field.value}\n${value}`.trim();
  else if (field?.type === "checkbox") field.checked = value === "on";
  else if (field) field.value = value;
  else form.append(create("input", { type: "hidden", className: "settled", name, value }));
}

async function send(form, button) {
  const url = button?.getAttribute("formaction") ?? form.action;
  const method = button?.formMethod || form.method;
  settle(form, button);
  const fields = new URLSearchParams(new FormData(form, button?.closest(".remedy") ? null : button));
  if (chosen.get(form)?.length) fields.set("upload", await upload(chosen.get(form)));
  if (method === "get") return request(`${url}&${fields}`);
  fields.set("by", localStorage.getItem("by") ?? "");
  return request(url, { method: "POST", body: fields });
}

function refuse(form, error) {
  const textContent =
    error instanceof Refusal ? error.message : "driftnose did not reply, so this is not confirmed. Is it still running?";
  const notice = error.notice ?? create("p", { className: "notice bad refusal", role: "alert", textContent });
  form.append(notice);
  notice.scrollIntoView({ block: "nearest" });
  notice.querySelector("button, input")?.focus({ preventScroll: true, focusVisible: true });
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (busy && form.closest("#question")) return pauseKeys("That came while the last step was being saved, so it was not recorded.");
  if (busy) return toast("Still at the last step. Try again when it is done.");
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) return;
  busy = true;
  submissions += 1;
  clearTimeout(slowPartsTimer);
  document.body.ariaBusy = "true";
  const slow = setTimeout(() => toast(find("#toast").textContent || "Working"), 600);
  try {
    show(await send(form, event.submitter));
  } catch (error) {
    refuse(form, error);
  } finally {
    clearTimeout(slow);
    toast();
    busy = false;
    document.body.ariaBusy = "false";
  }
});

function choose(form, files) {
  chosen.set(form, files);
  edited = true;
  for (const outdated of form.querySelectorAll(".refusal, .settled")) outdated.remove();
  const folder = files[0]?.webkitRelativePath.split("/")[0];
  const caption = form.querySelector("[data-chosen]");
  caption.textContent = folder ? `${folder}: ${files.length} files` : (files[0]?.name ?? caption.dataset.chosen);
}

document.addEventListener("compositionstart", () => (edited = true));

document.addEventListener("input", ({ target }) => {
  if (target.id === "by") localStorage.setItem("by", target.value.trim());
  else edited = true;
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
  if (target.type !== "file") return;
  choose(target.form, [...target.files]);
  target.value = ""; // so that the same file, once mended, can be chosen again
});

document.addEventListener("dragover", (event) => event.preventDefault());

document.addEventListener("drop", (event) => {
  const { files, items } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  const form = event.target.closest(".chooser")?.closest("form");
  if (!form) return;
  find(".refusal")?.remove();
  if (files.length === 1 && !items[0].webkitGetAsEntry()?.isDirectory) choose(form, [...files]);
  else refuse(form, new Refusal("Drop one file. For a folder, use its button."));
});

// Draws the view again, unless that would disturb the user. It says whether it did.
async function redraw() {
  const [before, asked] = [submissions, find("#question")?.dataset.state];
  if (busy || edited) return false;
  const html = await request(find("#view").dataset.address);
  if (busy || edited || submissions !== before) return false;
  show(html);
  if (asked && asked !== find("#question")?.dataset.state) pauseKeys("The sample on screen was changed elsewhere.");
  return true;
}

async function poll() {
  const [{ revision }, before] = [find("#view").dataset, submissions];
  if (revision === undefined || busy || document.hidden) return;
  try {
    const changed = (await request(address("/revision"))) !== revision;
    if (submissions !== before) return;
    if (!changed) toast();
    else if (await redraw()) toast("The project was changed elsewhere. This view is up to date.");
    else if (edited) toast("The project was changed elsewhere. Finish here, or reload.");
  } catch (error) {
    toast(error instanceof Refusal ? error.message : "driftnose has stopped. Everything that it confirmed is saved.");
  }
}

prepare();
for (;;) {
  await new Promise((wake) => setTimeout(wake, find("#toast").textContent ? 3 * POLL_MS : POLL_MS));
  await poll();
}
