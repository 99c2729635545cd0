// @ts-check
// The pointer, the keys and the buttons, and the start of the page.

const DRAG_PIXELS = 4;
const KEY_PAN_PIXELS = 80;
const ZOOM_STEP = 1.5;
const CLOSE_SCALE = 6;

const stage = new Stage();
/** The pointers that are down. @type {Map<number, Point>} */
const held = new Map();
/** @type {Point | undefined} */
let pointer;
/** What the card is about. @type {(Target & {revision: number}) | undefined} */
let carded;
/** @type {0 | 1 | undefined} */
let chosenTheme;
let travel = 0;
let playing = 0;

/** @param {ServerMessage} message */
function receive(message) {
  if (message.type === "picture") {
    const kept = stage.picture ? undefined : webview?.getState();
    stage.show(message.revision, message.ground, message.picture);
    if (kept?.scale) stage.move((camera) => Object.assign(camera, kept));
    showPanels(message.picture, stage.theme, choose);
    say("card-source", "");
    if (stage.isEmpty()) openFindings(true);
  } else if (message.type === "trouble") {
    say("trouble", message.text && `${stage.picture ? "Showing the last good picture" : "No picture"}: ${message.text}`);
    if (!stage.picture) say("file", message.text ? "roadlens" : "Drawing…");
  } else if (message.type === "highlight") {
    stage.highlight = message;
    stage.redraw();
  }
}

/** From a list: brings it into view, and shows its line. @param {Target} target */
function choose(target) {
  const at = stage.placeOf(target);
  stage.highlight = { ...target, at };
  if (at && (stage.camera.scale < 1 || !stage.camera.shows(...at, -40))) centreOn(at);
  stage.redraw();
  send({ type: "reveal", revision: stage.revision, ...target });
}

/** @param {Point} at */
function centreOn([x, y]) {
  stage.move((camera) => Object.assign(camera, { x, y, scale: Math.max(camera.scale, CLOSE_SCALE) }));
}

/** Opens the card for a pixel. @param {Point} pixel @param {boolean} jump */
function pick(pixel, jump) {
  const target = stage.targetAt(...pixel);
  const about = stage.about(target);
  stage.pinned = stage.camera.toWorld(...pixel);
  stage.highlight = target && { ...target, at: null };
  carded = target && { ...target, revision: stage.revision };
  const source = about ? `${about.file}:${about.line}` : "";
  showCard(about?.title ?? "", source, stage.pinned, laneAt(stage.ground.layer, stage.pinned));
  say("tip", "");
  // A click on a scenario's road is for a position to paste, and must not take the editor to another file.
  if (jump && carded && (carded.among !== "ground" || about?.file === stage.picture?.file)) {
    send({ type: "reveal", ...carded });
  }
  stage.redraw();
}

function closeCard() {
  byId("card").hidden = true;
  stage.pinned = stage.highlight = undefined;
  stage.redraw();
}

/** @param {boolean} on */
function play(on) {
  cancelAnimationFrame(playing);
  playing = 0;
  byId("play").ariaPressed = String(on && !!stage.picture?.duration);
  if (!on || !stage.picture?.duration) return;
  const zero = performance.now() - (stage.time < stage.picture.duration ? 1000 * stage.time : 0);
  const step = () => {
    const duration = stage.picture?.duration ?? 0;
    stage.seek(Math.min((performance.now() - zero) / 1000, duration));
    if (stage.time < duration) playing = requestAnimationFrame(step);
    else play(false);
  };
  step();
}

/** @param {number} time */
function pauseAt(time) {
  play(false);
  stage.seek(time);
}

function applyTheme() {
  const editor = document.body.dataset.vscodeThemeKind;
  const dark = editor ? !editor.endsWith("light") : matchMedia("(prefers-color-scheme: dark)").matches;
  stage.theme = chosenTheme ?? (dark ? 1 : 0);
  document.documentElement.dataset.theme = stage.theme ? "dark" : "light";
  if (stage.picture) showPanels(stage.picture, stage.theme, choose);
  stage.redraw();
}

function measure() {
  const { clientWidth, clientHeight } = byId("stage");
  Object.assign(stage.camera, { width: clientWidth || 1, height: clientHeight || 1, density: devicePixelRatio });
  stage.frame(stage.framed);
}

/** @param {"world" | "lane"} kind */
function copyUnderPointer(kind) {
  if (pointer) pick(pointer, false);
  copyPosition(kind);
}

/** One pointer pans, and two also zoom. @param {number} id @param {Point} from @param {Point} to */
function drag(id, from, to) {
  travel += Math.hypot(to[0] - from[0], to[1] - from[1]);
  if (travel < DRAG_PIXELS) return;
  const other = [...held].find(([otherId]) => otherId !== id)?.[1];
  const apart = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.hypot(a[0] - b[0], a[1] - b[1]) || 1;
  held.set(id, to);
  stage.canvas.classList.add("dragged");
  say("tip", "");
  stage.move((camera) =>
    other ? camera.zoom(apart(to, other) / apart(from, other), ...other) : camera.pan(to[0] - from[0], to[1] - from[1]),
  );
}

/** @type {Record<string, () => void>} */
const BUTTONS = {
  "zoom-in": () => stage.move((camera) => camera.zoom(ZOOM_STEP)),
  "zoom-out": () => stage.move((camera) => camera.zoom(1 / ZOOM_STEP)),
  fit: () => {
    webview?.setState({});
    stage.frame(stage.picture?.opening);
  },
  "fit-all": () => stage.frame(stage.picture?.whole),
  theme: () => {
    chosenTheme = stage.theme ? 0 : 1;
    applyTheme();
  },
  tally: () => openFindings(byId("tally").ariaExpanded !== "true"),
  elsewhere: () => stage.highlight?.at && centreOn(stage.highlight.at),
  play: () => play(!playing),
  contact: () => stage.picture && pauseAt(nextContact(stage.picture, stage.time)?.time ?? 0),
  "card-source": () => carded && send({ type: "reveal", ...carded }),
  "card-close": closeCard,
  "copy-world": () => copyPosition("world"),
  "copy-lane": () => copyPosition("lane"),
};

/** @type {Record<string, () => void>} */
const KEYS = {
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  f: BUTTONS.fit,
  a: BUTTONS["fit-all"],
  " ": BUTTONS.play,
  w: () => copyUnderPointer("world"),
  l: () => copyUnderPointer("lane"),
  escape: closeCard,
  arrowleft: () => stage.move((camera) => camera.pan(KEY_PAN_PIXELS, 0)),
  arrowright: () => stage.move((camera) => camera.pan(-KEY_PAN_PIXELS, 0)),
  arrowup: () => stage.move((camera) => camera.pan(0, KEY_PAN_PIXELS)),
  arrowdown: () => stage.move((camera) => camera.pan(0, -KEY_PAN_PIXELS)),
};

for (const [id, action] of Object.entries(BUTTONS)) byId(id).addEventListener("click", action);
byId("card-source").toggleAttribute("disabled", setup.link === "none");
byId("time").addEventListener("input", (event) => pauseAt(Number(/** @type {HTMLInputElement} */ (event.target).value)));

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isTaken =
    (event.target instanceof HTMLButtonElement && key === " ") ||
    (event.target instanceof HTMLInputElement && key.startsWith("arrow"));
  if (!Object.hasOwn(KEYS, key) || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[key]();
});

stage.canvas.addEventListener("pointerdown", (event) => {
  if (!held.size) travel = 0;
  held.set(event.pointerId, [event.offsetX, event.offsetY]);
  stage.canvas.setPointerCapture(event.pointerId);
});
stage.canvas.addEventListener("pointermove", (event) => {
  pointer = [event.offsetX, event.offsetY];
  const from = held.get(event.pointerId);
  if (from) return drag(event.pointerId, from, pointer);
  const at = stage.camera.toWorld(...pointer);
  const [target, lane] = [stage.targetAt(...pointer), laneAt(stage.ground.layer, at)];
  const isInReadout = target?.among === "ground" && target.index === lane?.ribbon.item;
  say("readout", readoutOf(at, lane));
  showTip(isInReadout ? "" : (stage.about(target)?.title ?? ""), stage.camera, ...pointer);
});
stage.canvas.addEventListener("pointerup", (event) => {
  if (held.has(event.pointerId) && travel < DRAG_PIXELS) pick([event.offsetX, event.offsetY], event.button === 0);
});
stage.canvas.addEventListener("lostpointercapture", (event) => {
  held.delete(event.pointerId);
  stage.canvas.classList.remove("dragged");
});
stage.canvas.addEventListener("pointerleave", () => {
  pointer = undefined;
  say("tip", "");
});
stage.canvas.addEventListener("contextmenu", (event) => event.preventDefault());
stage.canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    // A pinch on a touchpad comes as small steps with the control key.
    const factor = Math.exp(-Math.min(Math.max(pixels * (event.ctrlKey ? 0.01 : 0.002), -0.5), 0.5));
    say("tip", "");
    stage.move((camera) => camera.zoom(factor, event.offsetX, event.offsetY));
  },
  { passive: false },
);

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", applyTheme);
new MutationObserver(applyTheme).observe(document.body, { attributes: true });
new ResizeObserver(measure).observe(byId("stage"));
applyTheme();
measure();
connect(receive);
