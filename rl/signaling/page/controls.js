// The sliders, the buttons and the clock.

const UNITS = { concepts: "concepts", vocab: "symbols", lr: "", speed: "episodes a second" };
const settings = { ...SETUP.start };
let pair, chart;
let running = true;
let due = 0; // episodes that the clock owes
let then = null;

const announce = (text) => (byId("status").textContent = text);

function show() {
  showReadouts(pair, pair.readouts());
  chart.show(pair.episodes);
}

function play() {
  pair.play(settings.lr, [Math.random(), Math.random(), Math.random()]);
  chart.record(pair);
}

function reset() {
  const { concepts, vocab } = settings;
  pair = new Pair(concepts, vocab);
  chart = new Chart(concepts, vocab);
  chart.record(pair);
  for (const agent of ["sender", "receiver"]) buildTable(byId(agent), concepts, vocab);
  scene.show(null);
  show();
}

function setRunning(value) {
  running = value;
  write(byId("pause"), running ? "Pause" : "Resume");
  if (!running) scene.show(pair.recent.at(-1));
}

function frame(now) {
  // A hidden tab gets no frames. The time it spent hidden is not owed.
  const seconds = Math.min((now - (then ?? now)) / 1000, 0.5);
  then = now;
  if (running) {
    due += seconds * settings.speed;
    if (due >= 1) {
      for (; due >= 1; due--) play();
      show();
    }
    scene.follow(pair, now);
  }
  requestAnimationFrame(frame);
}

for (const [name, stops] of Object.entries(SETUP.stops)) {
  const slider = byId(`set-${name}`);
  const label = () => {
    write(byId(`value-${name}`), `${settings[name]}${name === "speed" ? " ep/s" : ""}`);
    slider.ariaValueText = `${settings[name]} ${UNITS[name]}`.trim();
  };
  slider.max = stops.length - 1;
  slider.value = stops.indexOf(settings[name]);
  slider.addEventListener("input", () => {
    settings[name] = stops[slider.value];
    label();
    if (name === "concepts" || name === "vocab") reset();
  });
  label();
}

byId("pause").addEventListener("click", () => {
  setRunning(!running);
  const success = percent(pair.readouts().expected_success);
  announce(running ? "Running." : `Paused at episode ${counted(pair.episodes)}. Expected success ${success}.`);
});
byId("step").addEventListener("click", () => {
  play();
  setRunning(false);
  show();
  scene.show(pair.recent.at(-1), !stillness.matches);
  announce(`Episode ${counted(pair.episodes)}. ${byId("stage").ariaLabel}`);
});
byId("reset").addEventListener("click", () => {
  reset();
  announce("Reset. Both agents have forgotten their code.");
});

reset();
requestAnimationFrame(frame);
