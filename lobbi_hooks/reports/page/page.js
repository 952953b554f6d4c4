// Filters the findings that the page already holds. Without scripts, they are all simply listed.
"use strict";

const MOST_OPEN = Number(document.querySelector(".list").dataset.mostOpen);
const byId = (id) => document.getElementById(id);
const form = byId("filters");
const fields = form.elements;
const findings = [...document.querySelectorAll(".finding")].map((element) => ({
  element,
  ...element.dataset,
  text: `${element.firstElementChild.textContent} ${element.dataset.rule} ${element.dataset.id}`.toLowerCase(),
}));
let scope = null; // the heatmap cell or suggestion that is chosen

function matching() {
  const words = fields.text.value.toLowerCase().split(/\s+/);
  const ids = scope && new Set(scope.dataset.ids.split(" "));
  const chosen = ["phase", "severity", "rule"].filter((name) => fields[name].value);
  return findings.filter(
    (one) =>
      (!ids || ids.has(one.id)) &&
      (!fields.new?.checked || "new" in one) &&
      chosen.every((name) => one[name] === fields[name].value) &&
      words.every((word) => one.text.includes(word)),
  );
}

function filter() {
  const found = new Set(matching());
  for (const one of findings) one.element.hidden = !found.has(one);
  const number = (group) => group.querySelectorAll(".finding:not([hidden])").length;
  for (const group of document.querySelectorAll(".cause, .cure")) group.hidden = !number(group);
  const causes = document.querySelectorAll(".cause:not([hidden])");
  for (const cause of causes) {
    cause.querySelector(".matching").textContent = number(cause).toLocaleString("en");
    cause.open = found.size <= MOST_OPEN || (causes.length === 1 && found.size < findings.length);
  }
  const [some, all] = [found.size, findings.length].map((one) => one.toLocaleString("en"));
  byId("status").textContent = `${some} of ${all} finding${all === "1" ? "" : "s"}`;
  byId("empty").hidden = found.size > 0;
}

function choose(button) {
  scope?.setAttribute("aria-pressed", "false");
  scope = button;
  scope?.setAttribute("aria-pressed", "true");
  byId("scope").textContent = scope?.dataset.label ?? "";
  byId("scope").hidden = !scope;
  filter();
}

for (const button of document.querySelectorAll("button[data-ids]")) {
  button.setAttribute("aria-pressed", "false");
  button.addEventListener("click", () => {
    if (button === scope) return choose(null);
    form.reset(); // so that the list holds as many findings as the button says
    choose(button);
    byId("findings").scrollIntoView();
    byId("status").focus({ preventScroll: true });
  });
}
byId("scope").addEventListener("click", () => {
  const origin = scope;
  choose(null);
  origin.focus();
});
byId("clear").addEventListener("click", () => {
  form.reset();
  choose(null);
});
form.addEventListener("input", filter);
form.addEventListener("change", filter);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === fields.text || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  fields.text.focus();
});

const theme = byId("theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
function setDark(isDark) {
  theme.setAttribute("aria-pressed", isDark);
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}
theme.addEventListener("click", () => setDark(theme.getAttribute("aria-pressed") !== "true"));
systemIsDark.addEventListener("change", () => setDark(systemIsDark.matches));
setDark(systemIsDark.matches);

theme.hidden = false;
form.hidden = findings.length === 0;
filter();
