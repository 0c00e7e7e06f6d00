// Building the page. Strings only ever become text nodes or attribute values, so users' text stays text.

export const byId = (id) => document.getElementById(id);

/** `properties` are set on the element, but for `attributes` and CSS `variables`. Children that are falsy are left out. */
export function element(name, { attributes = {}, variables = {}, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  for (const [key, value] of Object.entries(variables)) made.style.setProperty(`--${key}`, value);
  made.append(...children.filter(Boolean));
  return made;
}

/** A name or a text of the user's, which cannot reorder the words around it. */
export const isolated = (text) => element("bdi", {}, text);

/** Fill an element, and hide it if there is nothing to say. */
export function say(id, ...parts) {
  byId(id).replaceChildren(...parts.filter(Boolean));
  byId(id).hidden = !parts.some(Boolean);
}

/** Replace a list's items. If the focus was among them, it goes to the same place in the new ones. */
export function refill(list, items) {
  const focused = [...list.querySelectorAll("button")].indexOf(document.activeElement);
  list.replaceChildren(...items);
  const buttons = list.querySelectorAll("button");
  if (focused >= 0) buttons[Math.min(focused, buttons.length - 1)]?.focus({ preventScroll: true });
}

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const sentence = (words) => words.charAt(0).toUpperCase() + words.slice(1) + (/[.?]$/.test(words) ? "" : ".");
export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * Runs `work` once calls have paused. It is given a function that says whether a later call has come since. A run waits
 * for the one before, as a browser has few connections to a server and slow requests must not take them all.
 */
export function debounced(milliseconds, work) {
  let timer;
  let lastRun = Promise.resolve();
  return () => {
    clearTimeout(timer);
    const isStale = () => timer !== own;
    const own = (timer = setTimeout(() => {
      lastRun = lastRun.then(() => isStale() || work(isStale)).catch(reportError);
    }, milliseconds));
  };
}
