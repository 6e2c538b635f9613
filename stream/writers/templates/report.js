"use strict";
const byId = (id) => document.getElementById(id);

function start(timeline) {
  const [position, text] = [byId("position"), byId("text")];
  const readings = JSON.parse(byId("readings").textContent);
  const count = Number(position.max) + 1;
  const cards = [...document.querySelectorAll(".card")];
  const starts = cards.map((card) => Number(card.dataset.seq));
  // The cursor follows the page only while the reader is the one who scrolls it.
  let steered = false;

  function show(seq) {
    const parts = [`Sentence ${(seq + 1).toLocaleString("en")} of ${count.toLocaleString("en")}`];
    for (const [name, values] of Object.entries(readings)) {
      if (values[seq] >= 0) parts.push(`${name} ${(values[seq] / 100).toFixed(2)}`);
    }
    if (parts.length === 1) parts.push("not judged");
    position.value = seq;
    position.setAttribute("aria-valuetext", parts.join(", "));
    byId("reading").textContent = parts.join(" · ");
    byId("cursor").style.left = `${(100 * (seq + 0.5)) / count}%`;
  }

  function go(seq) {
    steered = true;
    show(seq);
    text.querySelector(".current")?.classList.remove("current");
    byId(`s${seq}`).classList.add("current");
    byId(`s${seq}`).scrollIntoView();
    const card = cards[Math.max(0, starts.findLastIndex((first) => first <= seq))];
    if (card) card.parentElement.scrollTop = card.offsetTop;
  }

  function follow() {
    if (steered) return;
    const box = text.getBoundingClientRect();
    const top = timeline.getBoundingClientRect().bottom + 40;
    for (let y = top; y < top + 120; y += 12) {
      const sentence = document.elementFromPoint(box.left + box.width / 3, y)?.closest("#text p > *");
      if (sentence) return show(Number(sentence.id.slice(1)));
    }
  }

  position.addEventListener("input", () => go(Number(position.value)));
  byId("next")?.addEventListener("click", () => {
    go(starts.find((first) => first > position.value) ?? starts[0]);
  });
  byId("previous")?.addEventListener("click", () => {
    go(starts.findLast((first) => first < position.value) ?? starts.at(-1));
  });
  for (const [index, card] of cards.entries()) {
    card.querySelector("a").addEventListener("click", () => go(starts[index]));
  }
  for (const name of ["wheel", "touchmove", "keydown", "pointerdown"]) {
    addEventListener(name, () => (steered = false), { capture: true, passive: true });
  }
  addEventListener("scroll", follow, { passive: true });
  show(0);
}

if (byId("timeline")) start(byId("timeline"));
