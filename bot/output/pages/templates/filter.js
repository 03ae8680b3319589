const entries = [...document.querySelectorAll(".entry")];
document.querySelector("search").hidden = false;
document.querySelector("input").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const entry of entries) {
    const text = entry.textContent.toLowerCase();
    entry.hidden = !words.every((word) => text.includes(word));
  }
  const shown = entries.filter((entry) => !entry.hidden).length;
  document.querySelector("output").value = shown < entries.length ? `${shown} of ${entries.length} shown` : "";
});
