// Sends the forms, and puts the server's page in place without disturbing the typing.
// Nothing is scored here.

const PAUSE = 200; // Milliseconds without a key before what is typed is sent.
const RETRY = 2000;
const left = leftByReload();
const tab = left?.tab ?? crypto.randomUUID();
const headers = { "X-Scoreform-Tab": tab };
const root = document.documentElement;

const waiting = []; // Requests go one at a time, and in order.
const unsent = new Map(); // For each box that the server has yet to hear of, its latest event.
const seen = new WeakMap(); // For each box, the server's text that its typing started from.
let isSending = false;
let sent = 0;
let lastKey = 0;

const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));
const unsentIn = (form) => [...unsent].filter(([box]) => box.form === form);

function requestOf(form, button) {
  const typed = unsentIn(form);
  const data = new FormData(form, button);
  if (form.matches("#edits, #matching")) {
    // Only what was typed here, or this tab would undo the work of another.
    const names = new Set([button?.name, ...typed.map(([box]) => box.name)]);
    for (const name of new Set(data.keys())) if (!names.has(name)) data.delete(name);
  }
  if (form.matches("#edits")) {
    const pressed = button?.value.split("=")[0]; // The box or the key that a button changes.
    for (const box of form.elements) {
      const isChanged = unsent.has(box) || [box.name, box.name.split(/[:@]/)[0]].includes(pressed);
      if (isChanged && seen.has(box)) data.set(`seen/${box.name}`, seen.get(box));
    }
  }
  return { form, button, data, typed };
}

// A tick has only two values, so two tabs cannot give it different new ones.
function noteSeen(box) {
  if (box.options) seen.set(box, box.querySelector("[selected]")?.value ?? "");
  else if (!box.matches("[type=checkbox], [type=hidden]")) seen.set(box, box.defaultValue);
}

function send(form, button) {
  const last = waiting.at(-1);
  if (last?.form === form && !last.button) waiting.pop();
  waiting.push(requestOf(form, button));
  button?.classList.add("working");
  if (!isSending) sendWaiting();
}

async function sendWaiting() {
  isSending = true;
  root.dataset.sending = "";
  while (waiting.length) {
    while (!waiting.at(-1).button && performance.now() - lastKey < PAUSE) await sleep(PAUSE / 4);
    sent += 1;
    const request = waiting.shift();
    try {
      await post(request);
    } catch {
      lost();
      if (request.form.matches("#edits")) {
        waiting.unshift(request);
        await sleep(RETRY);
      }
    }
    request.button?.classList.remove("working");
  }
  isSending = false;
  finishSlowParts();
  delete root.dataset.sending;
}

async function post({ form, button, data, typed }) {
  if (form.matches("#zip")) data = new FormData(form); // With the fingerprint of the last edit.
  const response = await fetch(form.getAttribute("action"), {
    method: "POST",
    body: form.enctype === "multipart/form-data" ? data : new URLSearchParams(data),
    headers,
  });
  if (response.redirected) return location.assign(response.url);
  const saveAs = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)[1];
  if (saveAs) return save(await response.blob(), saveAs);
  const html = await response.text();
  await clickEnded();
  if (response.ok) for (const [box, event] of typed) if (unsent.get(box) === event) unsent.delete(box);
  const isOvertaken = waiting.some((later) => later.form === form);
  // A file that is sent as it is chosen must not go again, and may be chosen again once corrected.
  if (form.enctype === "multipart/form-data") form.reset();
  if ((isOvertaken && !button) || !show(html) || !button) return;
  const then = document.getElementById(button.dataset.then);
  then?.scrollTo(0, 0);
  (then?.querySelector("[aria-invalid]") ?? then)?.focus();
}

// A click is lost if what is under the pointer moves while its button is down.
let pressedAt = -Infinity;
document.addEventListener("pointerdown", ({ target }) => {
  if (!target.matches("select, [type=range]")) pressedAt = performance.now();
});
for (const type of ["pointerup", "pointercancel"]) {
  document.addEventListener(type, () => setTimeout(() => (pressedAt = -Infinity)));
}
async function clickEnded() {
  while (performance.now() - pressedAt < RETRY) await sleep(20);
}

let isFinishing = false;
let isBehind = false;

// The server leaves out what would hold up the typing, and marks its place as busy.
async function finishSlowParts() {
  showCard();
  if (isFinishing) return;
  isFinishing = true;
  try {
    while (!isSending && (isBehind || document.querySelector("[aria-busy]"))) {
      const before = sent;
      isBehind = false;
      const html = await (await fetch(`${location.pathname}?wait`, { headers })).text();
      await clickEnded();
      if (before === sent && !show(html)) break;
      showCard();
    }
  } catch {
    lost();
  } finally {
    isFinishing = false;
  }
}

// Another tab may have changed the score meanwhile.
let wasLeft = false;
addEventListener("blur", () => (wasLeft = document.activeElement.id !== "paper"));
addEventListener("focus", () => {
  isBehind = wasLeft && Boolean(document.getElementById("edits"));
  wasLeft = false;
  finishSlowParts();
});

// The card is drawn once the typing rests. It stays at its results, until it is scrolled by hand.
const paper = document.getElementById("paper");
let cardShown;
let placed = 0;
let chosenPlace;

function showCard() {
  if (!paper || isSending || "printing" in root.dataset || cardShown === paper.dataset.card) return;
  notePlace();
  root.dataset.printing = "";
  cardShown = paper.dataset.card;
  paper.contentWindow.location.replace(cardShown);
}

function notePlace() {
  if (paper.contentDocument && paper.contentWindow.scrollY !== placed) chosenPlace = paper.contentWindow.scrollY;
}

function placeCard() {
  const { contentDocument: card, contentWindow: view } = paper;
  if (!card) return;
  const decision = card.querySelector(`.decision[data-name="${paper.dataset.decision}"]`) ?? card;
  const results = decision.querySelector("table.results") ?? decision.querySelector("[data-result]");
  const { top = 0, bottom = 0 } = results?.getBoundingClientRect() ?? {};
  view.scrollTo(0, chosenPlace ?? view.scrollY + Math.min(top, bottom - paper.offsetHeight + 20));
  placed = view.scrollY;
}

if (paper) {
  paper.addEventListener("load", () => {
    if (paper.contentDocument?.URL === "about:blank") return;
    placeCard();
    delete root.dataset.printing;
    showCard();
  });
  new ResizeObserver(() => {
    if ("printing" in root.dataset) return;
    if (paper.contentWindow.scrollY > placed) notePlace(); // A taller frame scrolls back by itself.
    placeCard();
  }).observe(paper);
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.getElementById("main")) {
    warn(page.getElementById("refusal")?.textContent ?? html);
    return false;
  }
  document.title = page.title;
  for (const { id } of document.querySelectorAll("[data-whole]")) complete(page.getElementById(id));
  morph(document.body, page.body);
  refill();
  return true;
}

// The page holds a wide table's headings once. A list gets its copy when it is first used.
function complete(list) {
  if (!list?.matches?.("[data-more]:not([data-whole])")) return;
  const chosen = list.querySelector("[selected]");
  for (const option of list.ownerDocument.getElementById(list.dataset.more).children) {
    list.append(option.value === chosen?.value ? chosen : option.cloneNode(true));
  }
  if (chosen) chosen.selected = true;
  list.dataset.whole = "";
}
for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, ({ target }) => complete(target));
}

// Each box shows what the server holds, unless the server has yet to hear of it.
function refill() {
  for (const box of unsent.keys()) if (!box.isConnected) unsent.delete(box);
  const pending = new Set([...unsent.keys()].map((box) => box.name));
  for (const box of document.querySelectorAll("input:not([type=file]), textarea, select")) {
    if (pending.has(box.name)) continue;
    noteSeen(box);
    if (box.options) box.selectedIndex = Math.max(0, [...box.options].findIndex((o) => o.defaultSelected));
    else if (box.matches("[type=checkbox], [type=radio]")) box.checked = box.defaultChecked;
    else if (box.value !== box.defaultValue) box.value = box.defaultValue;
  }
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
  warn("scoreform does not answer. Start it again, and keep this page open: what you typed is then saved.");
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
  document.addEventListener(type, (event) => {
    const { form } = event.target;
    if (form && type === "input") unsent.set(event.target, event);
    if (event.inputType) lastKey = performance.now();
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
  if (fitsLimit(form)) form.requestSubmit();
});

// A link may lead to a box in a folded list.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const box = link && document.getElementById(link.getAttribute("href").slice(1));
  box?.closest("details")?.setAttribute("open", "");
  if (!box?.matches("textarea")) return;
  event.preventDefault();
  box.focus();
});

const edits = document.getElementById("edits");

addEventListener("beforeunload", () => {
  if (!edits || !unsentIn(edits).length) return;
  const body = new URLSearchParams(requestOf(edits).data);
  navigator.sendBeacon(`${edits.getAttribute("action")}?tab=${tab}`, body);
  sessionStorage.setItem(location.pathname, JSON.stringify({ tab, body: String(body) }));
});

// A reload can reach the server before the last typing does, so the new page sends that again.
function leftByReload() {
  const stored = sessionStorage.getItem(location.pathname);
  sessionStorage.removeItem(location.pathname);
  return performance.getEntriesByType("navigation")[0]?.type === "reload" ? JSON.parse(stored) : null;
}

document.querySelectorAll("input, textarea, select").forEach(noteSeen);
if (left && edits) {
  waiting.push({ form: edits, data: left.body, typed: [] });
  sendWaiting();
} else finishSlowParts();
