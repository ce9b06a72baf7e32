// The keys of the labelling view. A key applies to the sample on screen, or visibly to none.
//
// Once a key is lost, someone who types from a list is one sample ahead of the page. So all keys then pause, until
// the user has looked and says to go on. That takes Escape, because Enter is part of what such a user types.

const banner = document.querySelector("#paused");
const COMPOSING = 229; // the keyCode of a key that an input method takes, also the one that ends a composition

let lost = [];

function pause(reason) {
  if (banner.hidden) banner.querySelector("strong").textContent = reason;
  banner.querySelector("span").textContent = lost.length ? `Keys that went to no sample: ${lost.join(" ")}.` : "";
  banner.hidden = false;
}

function resume() {
  banner.hidden = true;
  lost = [];
}

function lose(key, reason) {
  lost = [...lost.slice(-19), key];
  pause(reason);
}

function press(event, key) {
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  if (!control && !/^\d$/.test(key)) return;
  event.preventDefault();
  if (event.repeat) return; // a key that is held down must not answer one sample after another
  if (!control) lose(key, document.querySelector("#sample") ? "No class has that key." : "No sample is on screen.");
  else if (control.type === "text") control.focus();
  else control.click();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.keyCode === COMPOSING) return;
  const [key, { target }] = [event.key.normalize("NFKC"), event];
  const inField = target.matches("input:not([type=radio]), textarea, select");
  const blocked = document.body.ariaBusy === "true" || !banner.hidden;
  if (key === "Escape") return banner.hidden ? inField && target.blur() : resume();
  if (key === "Enter" && event.repeat && !target.matches("textarea")) return event.preventDefault();
  if (!document.querySelector("#question") || banner.contains(target)) return;
  if (inField && !target.closest("#question")) return;
  // An amount or a name that is typed ahead would lose its beginning, so the question's own fields are blocked too.
  if (blocked && (key.length === 1 || key === "Enter")) {
    event.preventDefault();
    if (!event.repeat) lose(key, "The last step was still being saved.");
  } else if (!inField) press(event, key.toLowerCase());
});

document.addEventListener("pause-keys", ({ detail }) => document.querySelector("#question") && pause(detail));

// Capturing, so that it comes before the form is sent. The pointer shows that the user is looking.
document.addEventListener(
  "click",
  (event) => {
    const { detail: clicks, target } = event;
    if (!target.closest("button")) return;
    if (clicks > 1) event.preventDefault(); // the second half of a double click would land on the next sample
    else if (clicks) resume();
  },
  { capture: true },
);

// Where amounts are asked for too, a class is only chosen, and its amount comes next.
document.addEventListener("click", ({ target }) => {
  if (target.matches(".classes input")) target.form.querySelector(".amounts input").focus();
});

banner.querySelector("button").addEventListener("click", resume);
