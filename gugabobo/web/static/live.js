// Keeps the page current: it is fetched again, and each `data-live` region that changed is swapped.

const EVERY_MS = 3000;
const served = new Map();
let latest = 0;

const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
const regions = (page) => page.querySelectorAll("[data-live]");
const pinOf = (page) => page.querySelector("main")?.dataset.pin;

export async function fill(target, response) {
  const fragment = (await parse(response)).querySelector("[data-fragment]");
  target.replaceChildren(...(fragment?.childNodes ?? [document.body.dataset.offline]));
}

function loadParts(within) {
  for (const part of within.querySelectorAll("[data-load]")) {
    fetch(part.dataset.load)
      .then((response) => fill(part, response))
      .catch(() => (part.textContent = document.body.dataset.offline));
  }
}

function isInUse(region) {
  const selection = getSelection();
  return (
    region.querySelector("form.changed, :is(input, textarea, select):focus, details[open]:not(.diff)") ||
    (!selection.isCollapsed && region.contains(selection.anchorNode))
  );
}

// After the owner's own action in a region, that region is swapped even though it is in use.
export async function refresh(acted) {
  const turn = ++latest;
  const response = await fetch(location.href).catch(() => null);
  const page = response?.ok && (await parse(response).catch(() => null));
  if (turn !== latest) return;
  document.querySelector("#offline").hidden = Boolean(page);
  if (response?.redirected) return location.assign(response.url);
  if (!page || document.querySelector("dialog[open]")) return;
  if (pinOf(page) !== pinOf(document)) {
    document.querySelector("#moved").hidden = false;
    return;
  }
  for (const fresh of regions(page)) {
    const old = document.getElementById(fresh.id);
    if (served.get(fresh.id) === fresh.outerHTML || (isInUse(old) && !old.contains(acted))) continue;
    served.set(fresh.id, fresh.outerHTML);
    const [scrolled, log] = [old.scrollTop, old.querySelector(".log")?.scrollTop];
    old.replaceWith(fresh);
    fresh.scrollTop = scrolled;
    fresh.querySelector(".log")?.scrollTo(0, log);
    loadParts(fresh);
  }
}

export async function keepCurrent() {
  for (const region of regions(document)) served.set(region.id, region.outerHTML);
  loadParts(document);
  for (;;) {
    await new Promise((wake) => setTimeout(wake, EVERY_MS));
    if (!document.hidden) await refresh();
  }
}
