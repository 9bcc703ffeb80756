/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
// Opens findings, hands over their scripts, filters the rules, and moves about by arrow keys.

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const search = /** @type {HTMLInputElement} */ (byId("search"));
const onlyFindings = /** @type {HTMLInputElement} */ (byId("only-findings"));

/** The address names the open finding, so that it can be linked to and Back closes it. */
function followAddress() {
  const wanted = document.getElementById(location.hash.slice(1));
  const open = document.querySelector("dialog[open]");
  if (open instanceof HTMLDialogElement && open !== wanted) open.close();
  if (wanted instanceof HTMLDialogElement) wanted.showModal();
}

/** @param {MouseEvent} event */
function onClick(event) {
  const { target } = event;
  if (!(target instanceof HTMLElement)) return;
  if (target instanceof HTMLDialogElement) target.close(); // Its backdrop.
  if (target.dataset.action) handOver(target);
  const link = target.closest("a");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey;
  if (link && !modified && byId(link.hash.slice(1)) instanceof HTMLDialogElement) {
    event.preventDefault(); // Following it would take the focus from the link for good.
    history.pushState(null, "", link.hash);
    followAddress();
  }
}

/** @param {Event} event */
function onClose({ target }) {
  if (target instanceof HTMLDialogElement && !target.open && location.hash === `#${target.id}`) {
    history.replaceState(null, "", location.href.split("#")[0]);
  }
}

/** @param {HTMLElement} button */
async function handOver(button) {
  const actions = /** @type {HTMLElement} */ (button.parentElement);
  const status = /** @type {HTMLElement} */ (actions.lastElementChild);
  const { name = "" } = actions.dataset;
  const text = actions.nextElementSibling?.textContent ?? "";
  if (button.dataset.action === "download") {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    return;
  }
  try {
    await navigator.clipboard.writeText(text);
    status.textContent = `Copied. Save it as ${name}.`;
  } catch {
    status.textContent = "The browser does not let this page copy. Download it instead.";
  }
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const filtering = words.length > 0 || onlyFindings.checked;
  const rows = [...document.querySelectorAll("tr")].filter((row) => row.dataset.rule);
  for (const row of rows) {
    const text = row.cells[0].textContent?.toLowerCase() ?? "";
    const kept = !onlyFindings.checked || "finding" in row.dataset;
    row.hidden = !kept || !words.every((word) => text.includes(word));
  }
  for (const layer of document.querySelectorAll(".layer")) {
    layer.toggleAttribute("hidden", filtering && !layer.querySelector("tbody tr:not([hidden])"));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  byId("shown").textContent = filtering ? `${shown} of ${rows.length} rules` : "";
}

/** Goes to the next finding in the same row or column. @param {KeyboardEvent} event */
function onKey(event) {
  const cell = event.target instanceof HTMLElement ? event.target.closest("td") : null;
  if (!cell || !event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
  const sideways = event.key === "ArrowLeft" || event.key === "ArrowRight";
  const line = sideways
    ? cell.closest("tr")?.querySelectorAll("td a")
    : cell
        .closest("tbody")
        ?.querySelectorAll(`tr:not([hidden]) td:nth-child(${cell.cellIndex + 1}) a`);
  const links = /** @type {HTMLElement[]} */ ([...(line ?? [])]);
  const step = event.key === "ArrowRight" || event.key === "ArrowDown" ? 1 : -1;
  links[links.findIndex((link) => cell.contains(link)) + step]?.focus();
  event.preventDefault();
}

document.documentElement.classList.add("has-script");
document.addEventListener("click", onClick);
document.addEventListener("close", onClose, { capture: true });
document.addEventListener("keydown", onKey);
document.addEventListener("input", filter);
window.addEventListener("hashchange", followAddress);
window.addEventListener("pageshow", filter); // A reload may keep what was typed.
followAddress();
