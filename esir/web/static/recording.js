// The slider that hides likely errors, and the timeline's mark of where the reader is.

const slider = document.querySelector("#hide");

slider?.addEventListener("input", () => {
  let count = 0;
  for (const word of document.querySelectorAll("[data-r]:not(mark *)")) {
    count += word.classList.toggle("hidden", Number(word.dataset.r) <= slider.valueAsNumber);
  }
  const label = count ? `${count.toLocaleString("en")} word${count === 1 ? "" : "s"}` : "none";
  document.querySelector(".slider output").value = slider.ariaValueText = label;
});

const margin = document.querySelector(".margin");
const links = new Map([...margin.querySelectorAll(".timeline a")].map((link) => [link.hash.slice(1), link]));
const inView = new Set();

function markPlace() {
  // The last parts cannot be scrolled to the top, so the one that was chosen counts while it is in view.
  const current = links.get([location.hash.slice(1), ...links.keys()].find((id) => inView.has(id)));
  if (!current) return;
  for (const link of links.values()) link.ariaCurrent = link === current ? "location" : null;
  if (!margin.matches(":hover")) margin.scrollTop = current.offsetTop - margin.clientHeight / 2;
}

const reader = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) inView[isIntersecting ? "add" : "delete"](target.id);
    markPlace();
  },
  { rootMargin: "-120px 0px 0px" },
);
addEventListener("hashchange", markPlace);
for (const id of links.keys()) reader.observe(document.getElementById(id));
