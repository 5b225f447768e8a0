// Sends the forms, and puts the server's page in place without disturbing the typing.
// Nothing is scored here.

const waiting = []; // Requests go one at a time, and in order.
let isSending = false;
let sent = 0;

function send(form, button) {
  const request = { form, button, data: new FormData(form, button) };
  const last = waiting.at(-1);
  if (last?.form === form && !last.button && !button) waiting.pop();
  waiting.push(request);
  button?.classList.add("working");
  if (!isSending) sendWaiting();
}

async function sendWaiting() {
  isSending = true;
  document.documentElement.dataset.sending = "";
  while (waiting.length) {
    sent += 1;
    const request = waiting.shift();
    await post(request).catch(lost);
    request.button?.classList.remove("working");
  }
  isSending = false;
  delete document.documentElement.dataset.sending;
  finishSlowParts().catch(lost);
}

async function post({ form, button, data }) {
  if (form.id === "zip") data = new FormData(form); // With the fingerprint of the last edit.
  const response = await fetch(form.getAttribute("action"), {
    method: "POST",
    body: form.enctype === "multipart/form-data" ? data : new URLSearchParams(data),
    headers: { "X-Scoreform-Tab": "one" },
  });
  const saveAs = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)[1];
  if (saveAs) return save(await response.blob(), saveAs);
  const html = await response.text();
  const isOvertaken = waiting.some((later) => later.form === form);
  if ((isOvertaken && !button) || !show(html) || !button) return;
  if (response.ok && !isOvertaken) form.reset(); // A button may change what the boxes hold.
  const then = document.getElementById(button.dataset.then);
  then?.scrollTo(0, 0);
  (then?.querySelector("[aria-invalid]") ?? then)?.focus();
}

let isFinishing = false;

// The server leaves out what would hold up the typing, and marks its place as busy.
async function finishSlowParts() {
  if (isFinishing) return;
  isFinishing = true;
  try {
    while (!isSending && document.querySelector("[aria-busy]")) {
      const before = sent;
      const html = await (await fetch(`${location.pathname}?wait`, { headers: { "X-Scoreform-Tab": "one" } })).text();
      if (before === sent && !show(html)) break;
    }
  } finally {
    isFinishing = false;
  }
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.getElementById("main")) {
    warn(page.getElementById("refusal")?.textContent ?? html);
    return false;
  }
  document.title = page.title;
  morph(document.body, page.body);
  return true;
}

// Make `old` like `fresh`. An element that stays keeps its focus, and what is typed in it.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const idOf = (node) => node.getAttribute?.("id");
  const staying = new Set([...fresh.children].map(idOf));
  for (const child of [...old.children]) if (idOf(child) && !staying.has(idOf(child))) child.remove();
  const byId = new Map([...old.children].map((child) => [idOf(child), child]));
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const isAlike = next && !idOf(next) && next.nodeName === child.nodeName;
    const match = idOf(child) ? byId.get(idOf(child)) : isAlike && next;
    if (!match || !match.parentNode) {
      old.insertBefore(child, next);
      continue;
    }
    while (next !== match) next = removed(next);
    morph(match, child);
    next = match.nextSibling;
  }
  while (next) next = removed(next);
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function save(blob, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
}

function warn(message) {
  document.getElementById("trouble").textContent = message;
}

function lost() {
  warn("scoreform does not answer, so your last change is not kept. Is its window still open?");
}

function fitsLimit(form) {
  const inputs = [...form.querySelectorAll("[type=file]")];
  const size = inputs.flatMap((input) => [...input.files]).reduce((sum, file) => sum + file.size, 0);
  const limit = Number(form.dataset.limit);
  inputs[0].setCustomValidity(size > limit ? `The limit is ${limit / 1e6} MB in all.` : "");
  return form.reportValidity();
}

// The phone's form clears these ticks too. Left on the page, they would be sent as new answers.
document.addEventListener("input", ({ target }) => {
  for (const name of target.closest("[data-clears]")?.dataset.clears.split(" ") ?? []) {
    for (const tick of document.getElementsByName(`answer:${name}`)) tick.checked = false;
  }
});

for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target: { form } }) => {
    if (form && "live" in form.dataset && (form.dataset.live || "input") === type) send(form);
    if (form?.dataset.limit && type === "change") fitsLimit(form);
  });
}

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!("live" in form.dataset || "sent" in form.dataset)) return;
  event.preventDefault();
  if (!submitter?.classList.contains("working")) send(form, submitter);
});

// A file that misses the input would otherwise take the place of the page.
document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", (event) => {
  const { target, dataTransfer: { files } } = event;
  if (!files.length || target.type === "file") return;
  event.preventDefault();
  const form = target.closest(".drop");
  if (!form) return;
  form.querySelector("[type=file]").files = files;
  if (fitsLimit(form)) form.requestSubmit(form.querySelector("button"));
});

finishSlowParts().catch(lost);

addEventListener("beforeunload", () => {
  for (const { form, button, data } of waiting) {
    if (!button) navigator.sendBeacon(form.getAttribute("action"), new URLSearchParams(data));
  }
});
