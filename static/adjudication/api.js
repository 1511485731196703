// The assignments API.

const TIMEOUT_MS = 15_000;
const ROOT = document.querySelector("[data-review-api]").dataset.reviewApi;

/** The server read the request and said no, so sending it again won't help. */
export class Refused extends Error {}

/** It may or may not have arrived. */
export class Unreachable extends Error {}

export async function call(path, body) {
  let response, text;
  try {
    response = await fetch(ROOT + path, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    text = await response.text();
  } catch {
    throw new Unreachable("No connection");
  }
  if ([401, 403].includes(response.status)) throw new Unreachable("Sign in again in another tab");
  if (response.status === 204) return null;
  // Anything else, such as a proxy's error page, confirms nothing.
  const isOurs = response.headers.get("Content-Type") === "application/json";
  if (isOurs && response.ok) return JSON.parse(text);
  if (isOurs && [400, 404, 409].includes(response.status)) {
    throw new Refused(Object.values(JSON.parse(text)).flat().join(" "));
  }
  throw new Unreachable(`The server answered ${response.status}`);
}

/** Call until the server answers. */
export async function insist(path, body, onTrouble = () => {}) {
  for (let waitMs = 250; ; waitMs = Math.min(2 * waitMs, 5000)) {
    try {
      return await call(path, body);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      onTrouble(error.message);
    }
    await pause(waitMs);
  }
}

function pause(ms) {
  return new Promise((resolve) => {
    addEventListener("online", resolve, { signal: AbortSignal.timeout(ms) });
    setTimeout(resolve, ms);
  });
}

function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
}
