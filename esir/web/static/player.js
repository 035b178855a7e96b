// Plays from a click on anything with a time (data-t), and marks the word that is being spoken.

import { onKey } from "./page.js";

const dock = document.querySelector("#player");
const trouble = dock.querySelector(".trouble");
const follow = dock.querySelector("#follow");
const LAST_WORD_SECONDS = 1.5;

let media = null;
let cues = [];
let text = null;
let spoken = null;
let frame = 0;

/** Puts the recording of the element's `data-media` ancestor in the dock, at a time. */
function cue(element, seconds) {
  const { media: url, title, video } = element.closest("[data-media]").dataset;
  if (media?.getAttribute("src") !== url) {
    media?.pause();
    media = document.createElement(video === undefined ? "audio" : "video");
    Object.assign(media, { controls: true, preload: "metadata", playsInline: true, src: url });
    for (const event of ["play", "seeked", "timeupdate"]) media.addEventListener(event, track);
    media.addEventListener("error", ({ target }) => (trouble.hidden = target !== media));
    dock.querySelector(".stage").replaceChildren(media);
    dock.querySelector(".playing").textContent = title;
    trouble.querySelector("a").href = url;
    trouble.hidden = true;
    dock.hidden = false;
  }
  const within = element.closest("[data-text]") ?? document.querySelector("[data-text]");
  if (within !== text) [text, cues] = [within, []];
  if (seconds !== null) media.currentTime = seconds;
}

function play() {
  media.play().catch(() => {}); // a file that cannot be played also fires "error"
}

/** Each timed word, or each turn whose words have no times, in the order of time. */
function findCues() {
  const timed = [...text.querySelectorAll(".said[data-t]")].flatMap((turn) => {
    const words = turn.querySelectorAll("[data-t]");
    return words.length ? [...words] : [turn];
  });
  return timed.map((element) => ({ element, at: Number(element.dataset.t) })).sort((a, b) => a.at - b.at);
}

function track() {
  if (!cues.length) cues = findCues();
  const time = media.currentTime + 0.005; // times are rounded to hundredths
  const last = cues.findLast(({ at }) => at <= time);
  const isOver = last && last === cues.at(-1) && last.element.matches("span") && time > last.at + LAST_WORD_SECONDS;
  const element = (!isOver && last?.element) || null;
  if (element !== spoken) {
    spoken?.classList.remove("now");
    element?.classList.add("now");
    spoken = element;
    if (element && follow?.checked) keepInView(element);
  }
  cancelAnimationFrame(frame);
  if (!media.paused) frame = requestAnimationFrame(track);
}

function keepInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  const ceiling = document.querySelector(".tools").offsetHeight;
  if (top < ceiling || bottom > dock.getBoundingClientRect().top - 40) element.scrollIntoView({ block: "center" });
}

document.addEventListener("click", ({ target }) => {
  const timed = target.closest("[data-media] ruby")?.querySelector("[data-t]") ?? target.closest("[data-media] [data-t]");
  const isSelecting = target.closest(".said") && !getSelection().isCollapsed;
  if (!timed || isSelecting) return;
  cue(timed, Number(timed.dataset.t));
  if (follow) follow.checked = true;
  if (!("cues" in timed.dataset)) play();
});

onKey("p", () => {
  if (!media) document.querySelector("button.moment")?.click();
  else if (media.paused) play();
  else media.pause();
});

if (follow) {
  // Whoever scrolls away is reading ahead, and is not pulled back.
  const release = () => (follow.checked &&= media.paused);
  for (const event of ["wheel", "touchmove"]) addEventListener(event, release, { passive: true });
  addEventListener("keydown", ({ key }) => /^(Page\w+|Arrow(Up|Down)|Home|End|j|k)$/.test(key) && release());
  follow.addEventListener("change", () => follow.checked && spoken && keepInView(spoken));
  const linked = Number.parseFloat(new URLSearchParams(location.search).get("t"));
  cue(document.querySelector("#recording"), Number.isFinite(linked) ? linked : null);
}
