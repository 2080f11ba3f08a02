// Replays one round at a time. Training is usually faster, so most rounds go unseen.

const ROUND_MS = 2600;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

function describe(round) {
  const [concept, symbol, guess] = names(round);
  return `Concept ${concept}, symbol ${symbol}, guess ${guess}. ${round.right ? "Right" : "Wrong"}.`;
}

const scene = {
  endsAt: 0,

  // Called every frame while training runs.
  follow(pair, now) {
    if (now < this.endsAt || !pair.episodes) return;
    this.show(pair.recent.at(-1), !stillness.matches);
    this.endsAt = now + ROUND_MS;
  },

  // With no animation, the page's own style is the round's last frame.
  show(round, animated = false) {
    const stage = byId("stage");
    this.endsAt = 0;
    stage.getAnimations({ subtree: true }).forEach((animation) => animation.cancel());
    stage.dataset.result = round ? (round.right ? "right" : "wrong") : "none";
    stage.ariaLabel = round ? describe(round) : "No round yet.";
    write(byId("replayed"), round ? `Episode ${counted(round.episode)}` : "None yet");
    if (!round) return;

    for (const role of ["concept", "guess"]) {
      const name = SETUP.concepts[round[role]];
      byId(role).querySelector("use").setAttribute("href", `#${name}`);
      write(byId(role).querySelector("span"), name);
    }
    write(byId("symbol"), SETUP.symbols[round.symbol]);
    write(byId("verdict"), verdict(round));
    if (animated) this.animate();
  },

  animate() {
    const move = (element, keyframes, from, to) =>
      element.animate(keyframes, {
        delay: from * ROUND_MS,
        duration: (to - from) * ROUND_MS,
        easing: "ease-in-out",
        fill: "backwards",
      });
    const appear = { opacity: [0, 1], scale: [0.6, 1] };
    move(byId("concept"), appear, 0, 0.08);
    move(byId("symbol"), appear, 0.1, 0.16);
    move(byId("symbol"), { left: ["0%", "100%"] }, 0.16, 0.48);
    move(byId("guess"), appear, 0.48, 0.56);
    move(byId("verdict"), appear, 0.58, 0.66);
    for (const mouth of document.querySelectorAll(".mouth")) move(mouth, { opacity: [0, 1] }, 0.58, 0.66);
  },
};
