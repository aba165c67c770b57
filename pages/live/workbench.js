// Sends the values of controls to /live/move, and draws the trees that come back. It knows no model.
//
// Streamlit hands `mount` one of three messages:
//   {page: {study, source, presenting, rerunOn, address, version, settings}, revision}  once for the page
//   {part, revision, tree}  a part that follows moves
//   {tree}  a picture that changes only with the page
// A tree is a text or [tag, attributes, children].

const plotly = new Promise((loaded, failed) => {
  const script = Object.assign(document.createElement("script"), { onload: loaded, onerror: failed });
  script.src = new URL(`plotly.js${new URL(import.meta.url).search}`, import.meta.url);
  document.head.append(script);
}).then(() => (library = window.Plotly));
let library;

const tab = Math.random().toString(36).slice(2);
const parts = new Map();
const waiting = new Map();
let page, status, rerunPage, sending, dragged, wantsRerun;
let pageRevision = 0, count = 0, failures = 0;

export function mount({ data, parentElement, setTriggerValue }) {
  const message = JSON.parse(data);
  const root = parentElement.querySelector(":scope > .live") ?? parentElement.appendChild(document.createElement("div"));
  root.className = "live";
  if (message.page) {
    const moved = page?.source === message.page.source && page.study === message.page.study && pageRevision > message.revision;
    page = { ...message.page, address: moved ? page.address : message.page.address };
    status = root;
    rerunPage = () => setTriggerValue("moved", ++count);
    writeAddress();
    return;
  }
  root.playing = message.playing;
  if (message.part) {
    root.dataset.part = message.part;
    parts.set(message.part, root);
  }
  draw(root, message.tree, message.revision ?? 0);
  // A part that Streamlit made before the last move has to catch up.
  if (message.part && root.revision < pageRevision) send();
}

// ---- Drawing

function draw(root, tree, revision) {
  if (revision < root.revision) return;
  root.revision = revision;
  const charts = [];
  patchChildren(root, [tree], root, charts);
  charts.forEach((chart) => drawChart(chart, root));
}

function patchChildren(parent, trees, root, charts) {
  const keyed = new Map(), others = [];
  for (const child of parent.childNodes) child.key ? keyed.set(child.key, child) : others.push(child);
  const wanted = trees.map((tree) => {
    const isText = typeof tree === "string", key = isText ? undefined : tree[1].key;
    const kind = isText ? "#text" : `${tree[0]} ${"chart" in tree[1]}`;
    const at = key ? -1 : others.findIndex((child) => child.kind === kind);
    let child = key ? keyed.get(key) : at < 0 ? undefined : others.splice(at, 1)[0];
    if (child?.kind !== kind) child = isText ? document.createTextNode("") : document.createElement(tree[0]);
    Object.assign(child, { kind, key });
    if (!isText) patch(child, tree, root, charts);
    else if (child.data !== tree) child.data = tree;
    return child;
  });
  // What goes is removed first, so that what stays is not moved and keeps the focus.
  const kept = new Set(wanted);
  for (const child of [...parent.childNodes]) if (!kept.has(child)) child.remove();
  wanted.forEach((child, at) => parent.childNodes[at] === child || parent.insertBefore(child, parent.childNodes[at] ?? null));
}

function patch(element, [, { key, value, checked, chart, ...attributes }, children], root, charts) {
  const before = element.given ?? {};
  for (const name in before) if (!(name in attributes)) element.removeAttribute(name);
  for (const name in attributes) {
    if (before[name] !== attributes[name]) element.setAttribute(name, attributes[name] === true ? "" : attributes[name]);
  }
  element.given = attributes;
  if (chart) {
    if (element.spec !== chart) charts.push(Object.assign(element, { spec: chart }));
    return;
  }
  patchChildren(element, children, root, charts);
  if (attributes["data-file"]) element.href = "#";
  // What the user is doing to a control is newer than any answer.
  if (element === dragged || element.typing || waiting.has(`${root.dataset.part} ${key}`)) return;
  if (value !== undefined && element.value !== value) element.value = value;
  if (element.type === "checkbox") element.checked = Boolean(checked);
}

const resizing = new ResizeObserver((entries) => {
  const factor = parseFloat(getComputedStyle(document.documentElement).fontSize) / 15;
  for (const { target, contentRect } of entries) {
    if (target.isConnected) {
      target.size = { width: Math.round(contentRect.width), height: Math.round(contentRect.height), factor };
      drawChart(target, target.closest(".live"));
    } else {
      resizing.unobserve(target);
      library.purge(target);
    }
  }
});

// Type and margins grow with the page's own type.
function scaled(part, factor, name = "") {
  if (factor === 1 || typeof part !== "object" || part === null || typeof part[0] === "number") return part;
  if (Array.isArray(part)) return part.map((each) => scaled(each, factor));
  const grown = name.endsWith("font") ? ["size"] : name === "margin" ? ["l", "r", "t", "b"] : [];
  return Object.fromEntries(
    Object.entries(part).map(([key, value]) => [key, grown.includes(key) ? value * factor : scaled(value, factor, key)]),
  );
}

function drawChart(element, root) {
  if (!library) return plotly.then(() => element.isConnected && drawChart(element, root));
  // Asking for the size would make the browser lay out the page in the middle of a move, so the observer tells it.
  if (!element.size) return resizing.observe(element);
  const { factor, ...size } = element.size;
  if (!size.width) return;
  const { data, layout, frames, timing } = scaled(JSON.parse(element.spec), factor);
  library.react(element, { data, layout: { ...layout, ...size }, frames, config: { displayModeBar: false } });
  element.play = timing && (() => library.animate(element, null, timing));
  if (element.listening) return;
  element.listening = true;
  if (element.key) element.on("plotly_click", ({ points }) => report(element, plainly(points[0].customdata)));
  if (root.playing && timing) setTimeout(element.play, 300);
}

// A row of a numeric array arrives as a typed array, which JSON would write as an object.
const plainly = (value) => (ArrayBuffer.isView(value) ? [...value] : value);

// ---- Sending

function report(control, value) {
  const part = control.closest(".live").dataset.part, name = `${part} ${control.key}`;
  // Only a control's last value matters, and it goes after everything that came before it.
  waiting.delete(name);
  waiting.set(name, { part, key: control.key, value, number: ++count });
  wantsRerun ||= "rerun" in control.dataset;
  // Tells the server that the address which Streamlit remembers is out of date. Loading a page removes it.
  if (!document.cookie.includes("designwise_moved=1")) document.cookie = "designwise_moved=1; Path=/; SameSite=Lax";
  send();
}

// One request is under way at a time, so answers cannot overtake each other.
async function send() {
  if (sending || !status?.isConnected) return;
  sending = true;
  status.dataset.busy = "";
  for (const [name, root] of parts) if (!root.isConnected) parts.delete(name);
  const { study, source, presenting } = page, events = [...waiting.values()];
  let answer;
  try {
    const body = JSON.stringify({ study, source, presenting, tab, events, parts: [...parts.keys()] });
    const reply = await fetch("/live/move", { method: "POST", body, signal: AbortSignal.timeout(15000) });
    answer = reply.ok ? await reply.json() : { messages: [await reply.text()], refused: true };
  } catch {
    tell(["The connection to Designwise is lost, so the answer below is out of date. Trying again…"], true);
    setTimeout(() => ((sending = false), send()), Math.min(3000, 250 * 2 ** failures++));
    return;
  }
  sending = false;
  delete status.dataset.busy;
  failures = 0;
  for (const event of events) {
    if (waiting.get(`${event.part} ${event.key}`) === event) waiting.delete(`${event.part} ${event.key}`);
  }
  // The server works on the next value while the browser draws this one.
  if (waiting.size) send();
  if (page?.study === study && page.source === source) take(answer);
}

function take(answer) {
  tell(answer.messages ?? [], Boolean(answer.refused));
  if (answer.trees) {
    pageRevision = answer.revision;
    for (const name in answer.trees) if (parts.has(name)) draw(parts.get(name), answer.trees[name], answer.revision);
    wantsRerun ||= page.rerunOn === "move" || answer.version !== page.version;
    wantsRerun ||= page.rerunOn === "settings" && answer.settings !== page.settings;
    page.address = answer.address;
    if ([...parts.values()].some((root) => root.isConnected && root.revision < pageRevision)) send();
  }
  wantsRerun ||= answer.outdated;
  settle();
}

function settle() {
  if (sending || dragged || !status?.isConnected) return;
  // Changing the address takes a few milliseconds, which the frame should not wait for.
  requestAnimationFrame(() => setTimeout(() => status.isConnected && writeAddress()));
  if (wantsRerun) rerunPage();
  wantsRerun = false;
}

function tell(messages, outOfDate) {
  document.body.classList.toggle("out-of-date", outOfDate);
  const boxes = messages.map((text) => ["p", { class: "error", role: "alert" }, [text]]);
  if (status) patchChildren(status, boxes, status, []);
}

// ---- The address

const OURS = /^(source|model|saved|unsent|(in|show|set)\..*)$/s;

function writeAddress() {
  const others = [...new URLSearchParams(location.search)].filter(([name]) => !OURS.test(name));
  const query = new URLSearchParams([...Object.entries(page.address), ...others]).toString();
  if (query !== location.search.slice(1)) history.replaceState(history.state, "", location.pathname + (query && `?${query}`));
}

// Streamlit would add a step to Back with every change of the address. Undo takes changes back; Back leaves the page.
const pushState = history.pushState.bind(history);
history.pushState = (state, title, url) =>
  new URL(url, location.href).pathname === location.pathname ? history.replaceState(state, title, url) : pushState(state, title, url);

// ---- Controls

function on(kind, selector, act) {
  const listen = (event) => {
    const control = event.target.closest?.(`.live ${selector}`);
    if (control) act(control, event);
  };
  document.addEventListener(kind, listen, true);
}

on("input", ":is(input, textarea)", (control) => (control.type === "range" ? report(control, Number(control.value)) : (control.typing = true)));
on("change", ":is(select, textarea, input:not([type=range]))", (control) => {
  control.typing = false;
  // A number box that holds a word reads as empty, which would clear a limit.
  report(control, control.type === "checkbox" ? control.checked : control.validity.badInput ? "?" : control.value);
});
// A text area is a line that wraps: Enter hands it over.
on("keydown", "textarea", (control, event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  control.blur();
  control.focus();
});
on("focusout", ":is(input, textarea)", (control) => (control.typing = false));
on("click", "input[data-unset]", (control) => report(control, Number(control.value)));
on("click", "button[data-print]", () => print());
on("click", "button:not([data-print])", (control) => ("play" in control.dataset ? control.closest("figure").querySelector(".chart").play() : report(control, null)));
on("click", "a[data-file]", (link) => {
  const { study, source } = page, part = link.closest(".live").dataset.part;
  Object.assign(link, { href: `/live/download?${new URLSearchParams({ study, source, part, key: link.key })}`, download: "" });
});
// A name that is offered goes into the text box that is being written in, or else into the first of its group.
on("mousedown", "[data-insert]", (name, event) => {
  event.preventDefault();
  if (document.activeElement.type !== "textarea") name.closest(".card").querySelector("textarea").focus();
  document.execCommand("insertText", false, name.dataset.insert);
});
on("pointerdown", "input[type=range]", (control) => (dragged = control));
for (const kind of ["pointerup", "pointercancel"]) {
  window.addEventListener(kind, () => dragged && ((dragged = undefined), settle()), true);
}

// The name to save under is in no form, so Enter presses its button, once Streamlit has taken the name.
document.addEventListener(
  "keydown",
  (event) => {
    const row = event.key === "Enter" && !event.isComposing && event.target.matches?.("input") && event.target.closest(".st-key-save-as");
    if (row) setTimeout(() => row.querySelector(".stButton button").click(), 100);
  },
  true,
);
